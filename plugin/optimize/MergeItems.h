#pragma once

#include "format/jit.hpp"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace reach {

/// Where it pays, makes each of a GPU's threads run several neighbouring items, so that their accesses become one of
/// 16 bytes and what they share is computed once. It takes specialised portable IR, and says what it did in `Image`.
void mergeItems(llvm::Module& M, const format::kernel& Kernel, const format::assumptions& Assumed,
                llvm::TargetMachine& Machine, format::image& Image);

} // namespace reach
