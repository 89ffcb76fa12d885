#pragma once

#include "support/IR.h"
#include "support/Problem.h"

namespace reach {

/// The parameters of an abi::host_entry.
enum HostParameter : uint8_t { HeaderParameter, ArgumentsParameter, GroupParameter, LocalParameter, ItemsParameter };

/// A loop over dimension 0, which does nothing but call a function for each item.
struct ItemRow {
  llvm::PHINode* Id = nullptr; ///< Its first incoming block is the one before the loop.
  llvm::Value* Length = nullptr;
  llvm::CallInst* Call = nullptr;
  llvm::BasicBlock* After = nullptr;
};

struct ItemLoops {
  llvm::SmallVector<ItemRow> Rows; ///< One for the start, and one for what follows each barrier.
  uint64_t Bytes = 0;              ///< For the values that live across barriers.
};

/// Turns a function that runs one item into one that runs a group: the code between barriers goes into loops over the
/// items, which replace the local ids. `Group` is its size if that is known, else empty.
ItemLoops createItemLoops(llvm::Function& F, llvm::ArrayRef<uint64_t> Group = {});

} // namespace reach
