#include "vectorize/Divergence.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace reach {

Divergence::Divergence(Function& F, ArrayRef<const Value*> Sources, ArrayRef<const Value*> Uniform)
    : Dominators(F), Loops(Dominators), PostDominators(F) {
  const ReversePostOrderTraversal<Function*> Order(&F);
  for (BasicBlock* Block : drop_begin(Order)) {
    BasicBlock* Parent = Dominators.getNode(Block)->getIDom()->getBlock();
    for (const Loop* Around = Loops.getLoopFor(Parent); Around && !Around->contains(Block);
         Around = Around->getParentLoop())
      Parent = Around->getHeader();
    Parents[Block] = Parent;
    Children[Parent].push_back(Block);
  }

  Varying.insert_range(Sources);
  for (const Instruction& I : instructions(F)) {
    // Every item does its own calls and atomic operations.
    if (I.mayWriteToMemory() && (!isa<StoreInst>(I) || I.isAtomic()))
      Varying.insert(&I);
  }
  for (size_t Next = 0; Next < Varying.size(); ++Next) {
    Varying.insert_range(Varying[Next]->users());
    if (const auto* Branch = dyn_cast<Instruction>(Varying[Next]);
        isa_and_present<BranchInst, SwitchInst>(Branch) && !is_contained(Uniform, Branch))
      diverge(const_cast<BasicBlock*>(Branch->getParent()));
  }
}

bool Divergence::explore(BasicBlock* Branch, Region& Found) const {
  SmallVector<BasicBlock*> Targets(successors(Branch));
  const auto Leave = [&](const Loop& Left) {
    if (Found.LeftLoops.insert(&Left).second)
      Left.getExitBlocks(Targets);
  };
  while (!Targets.empty()) {
    BasicBlock* Block = Targets.pop_back_val();
    const Loop* Around = Loops.getLoopFor(Branch);
    for (; Around && !Around->contains(Block); Around = Around->getParentLoop())
      Leave(*Around);
    if (Around && Block == Around->getHeader()) {
      if (Found.End && Around->contains(Found.End))
        return false;
      Leave(*Around);
    } else if (Block != Found.End && Found.Blocks.insert(Block)) {
      append_range(Targets, successors(Block));
    }
  }
  return true;
}

Divergence::Region Divergence::regionAfter(BasicBlock* Branch) const {
  for (const DomTreeNode* End = PostDominators.getNode(Branch)->getIDom();; End = End->getIDom()) {
    if (Region Found{.End = End->getBlock()}; explore(Branch, Found))
      return Found;
  }
}

void Divergence::diverge(BasicBlock* Branch) {
  const Region Apart = regionAfter(Branch);
  DivergentLoops.insert_range(Apart.LeftLoops);
  SmallVector<BasicBlock*> Reached(Apart.Blocks.getArrayRef());
  if (Apart.End)
    Reached.push_back(Apart.End);
  for (BasicBlock* Block : Reached) {
    // Below a parent that is itself in the region, this branch makes no further difference.
    if (!Apart.Blocks.contains(Parents.lookup(Block)) && Joins.insert(Block).second)
      Varying.insert_range(make_pointer_range(Block->phis()));
  }
}

bool Divergence::isRunByAll(BasicBlock* Block) const {
  for (const Loop* Around = Loops.getLoopFor(Block); Around; Around = Around->getParentLoop()) {
    if (isDivergent(Around))
      return false;
  }
  for (; Parents.contains(Block); Block = Parents.lookup(Block)) {
    if (entryOf(Block) == Entry::ByMask)
      return false;
  }
  return true;
}

Divergence::Entry Divergence::entryOf(BasicBlock* Block) const {
  BasicBlock* Parent = Parents.lookup(Block);
  const Loop* Around = Loops.getLoopFor(Parent);
  const bool IsCertain = Around && !Around->contains(Block)
                             ? Around->getUniqueExitBlock() == Block
                             : Parent->getSingleSuccessor() == Block || regionAfter(Parent).End == Block;
  if (IsCertain)
    return Entry::Always;
  return isJoin(Block) ? Entry::ByMask : Entry::AllOrNone;
}

} // namespace reach
