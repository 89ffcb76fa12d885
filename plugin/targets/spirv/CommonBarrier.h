#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace reach::spirv {

/// OpenCL needs every item of a group at each barrier, even one that has returned or failed. If that can happen, this
/// sends all items through one barrier in a loop, which those that are done go round until the others are too.
void keepReturnedItemsAtBarriers(llvm::Function& Entry);

} // namespace reach::spirv
