// What a target needs to know to rebuild a kernel around its barriers.
#pragma once

#include "support/IR.h"

namespace reach {

/// Removes the barriers, and returns for each the block that followed it. That block has one predecessor, which ends in
/// an unconditional branch, and no phis.
llvm::SmallVector<llvm::BasicBlock*> splitAtBarriers(llvm::Function& F);

/// Which values can differ between the items of a group. It relies on all running items meeting at each barrier.
class ItemDivergence {
public:
  ItemDivergence(llvm::Function& F, llvm::ArrayRef<llvm::BasicBlock*> AfterBarriers);

  [[nodiscard]] bool varies(const llvm::Value& V) const { return Varying.contains(&V); }

  /// Whether some items may return while others go on to a barrier.
  [[nodiscard]] bool hasEarlyExits() const { return HasEarlyExits; }

private:
  llvm::SetVector<const llvm::Value*> Varying;
  bool HasEarlyExits = false;
};

/// Whether it reads the header, the arguments or anything else that no item changes.
bool isInvariantLoad(const llvm::Instruction& I);

} // namespace reach
