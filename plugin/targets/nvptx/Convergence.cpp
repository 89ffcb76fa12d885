#include "targets/nvptx/Convergence.h"

#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "vectorize/Divergence.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>

using namespace llvm;

namespace reach {

SmallPtrSet<const BasicBlock*, 8> blocksOfWholeSubgroups(Function& Kernel) {
  Module& M = *Kernel.getParent();
  if (!isUsed(M, names::Shuffle) && !isUsed(M, names::Ballot))
    return {};
  runPasses(Kernel, "sroa,loop-simplify,lcssa", nullptr);
  const ReversePostOrderTraversal<const Function*> Order(&Kernel);
  if (containsIrreducibleCFG<const BasicBlock*>(Order, LoopInfo(DominatorTree(Kernel))))
    return {};

  SmallVector<const Value*> Sources;
  SetVector<const BasicBlock*> LeadToMeeting;
  for (const Instruction& I : instructions(Kernel)) {
    const StringRef Name = calleeName(I);
    if (isa<AllocaInst>(I) || is_contained({names::LocalId, names::SubgroupLane, names::HeapShard}, Name))
      Sources.push_back(&I);
    if (is_contained({names::Shuffle, names::Ballot, names::Barrier}, Name))
      LeadToMeeting.insert(I.getParent());
  }
  for (size_t Next = 0; Next < LeadToMeeting.size(); ++Next)
    LeadToMeeting.insert_range(predecessors(LeadToMeeting[Next]));
  // A warp does not wait for lanes that have exited.
  SmallVector<const Value*> Exits;
  for (const BasicBlock& Block : Kernel) {
    if (count_if(successors(&Block), [&](const BasicBlock* Each) { return LeadToMeeting.contains(Each); }) <= 1)
      Exits.push_back(Block.getTerminator());
  }

  const Divergence Shapes(Kernel, Sources, Exits);
  SmallPtrSet<const BasicBlock*, 8> Whole;
  for (BasicBlock& Block : Kernel) {
    if (LeadToMeeting.contains(&Block) && Shapes.isRunByAll(&Block))
      Whole.insert(&Block);
  }
  return Whole;
}

} // namespace reach
