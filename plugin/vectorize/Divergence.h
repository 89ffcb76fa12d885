#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

namespace reach {

/// Where the lanes of a vector can differ, in values and in control flow.
///
/// Blocks form a tree. A block's parent is its dominator, or the header of the outermost loop that holds that and not
/// the block. Emitting each block with its children inside it, in order, keeps every definition ahead of its uses.
class Divergence {
public:
  /// How to tell which lanes run a block.
  enum class Entry : uint8_t {
    Always,    ///< Those that ran its parent.
    AllOrNone, ///< Those, or none.
    ByMask,
  };

  /// `F` must be reducible and in LCSSA form. The lanes differ in the `Sources`, but never at a `Uniform` branch.
  Divergence(llvm::Function& F, llvm::ArrayRef<const llvm::Value*> Sources,
             llvm::ArrayRef<const llvm::Value*> Uniform = {});

  [[nodiscard]] bool varies(const llvm::Value* V) const { return Varying.contains(V); }
  /// Whether lanes can come to it by different edges, or at different times.
  [[nodiscard]] bool isJoin(const llvm::BasicBlock* Block) const { return Joins.contains(Block); }
  /// Whether lanes can leave it at different times.
  [[nodiscard]] bool isDivergent(const llvm::Loop* Each) const { return DivergentLoops.contains(Each); }
  [[nodiscard]] Entry entryOf(llvm::BasicBlock* Block) const;
  /// Whether any lane that runs it does so with all the others.
  [[nodiscard]] bool isRunByAll(llvm::BasicBlock* Block) const;
  [[nodiscard]] llvm::SmallVector<llvm::BasicBlock*> children(const llvm::BasicBlock* Block) const {
    return Children.lookup(Block);
  }

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;

private:
  struct Region {
    llvm::SetVector<llvm::BasicBlock*> Blocks; ///< Those between a branch and `End`.
    llvm::SmallPtrSet<const llvm::Loop*, 4> LeftLoops;
    llvm::BasicBlock* End = nullptr; ///< Where all its ways meet, within one round of every loop around that.
  };

  [[nodiscard]] Region regionAfter(llvm::BasicBlock* Branch) const;
  [[nodiscard]] bool explore(llvm::BasicBlock* Branch, Region& Found) const;
  void diverge(llvm::BasicBlock* Branch);

  llvm::PostDominatorTree PostDominators;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> Parents;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<llvm::BasicBlock*>> Children;
  llvm::SetVector<const llvm::Value*> Varying;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> Joins;
  llvm::SmallPtrSet<const llvm::Loop*, 4> DivergentLoops;
};

} // namespace reach
