#pragma once

#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace reach {

/// The parameters of an abi::host_entry.
enum HostParameter : uint8_t { HeaderParameter, ArgumentsParameter, GroupParameter, LocalParameter, ItemsParameter };

/// Turns a function that runs one item into one that runs a group: the code between barriers goes into loops over the
/// items, which replace the local ids. Returns how much memory it needs for values that live across barriers.
uint64_t createItemLoops(llvm::Function& F);

} // namespace reach
