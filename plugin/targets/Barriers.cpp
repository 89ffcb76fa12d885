#include "targets/Barriers.h"

#include "support/Names.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace reach {
namespace {

bool isSourceOfDivergence(const Instruction& I) {
  if (const auto* Call = dyn_cast<CallBase>(&I)) {
    const StringRef Name = calleeName(*Call);
    if (Name.starts_with(names::BuiltinPrefix))
      return !is_contained({names::GroupId, names::SubgroupSize, names::AssumeGlobal, names::AssumeLocal}, Name);
    return !Call->doesNotAccessMemory();
  }
  return isa<AllocaInst>(I) || (I.mayReadFromMemory() && !isInvariantLoad(I));
}

} // namespace

bool isInvariantLoad(const Instruction& I) {
  const auto* Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return false;
  const Value* Object = getUnderlyingObject(Load->getPointerOperand());
  return Load->hasMetadata(LLVMContext::MD_invariant_load) ||
         (isa<Argument>(Object) && cast<Argument>(Object)->onlyReadsMemory() &&
          cast<Argument>(Object)->hasNoAliasAttr());
}

SmallVector<BasicBlock*> splitAtBarriers(Function& F) {
  SmallVector<BasicBlock*> After;
  for (CallBase* Call : collect<CallBase>(F)) {
    if (calleeName(*Call) == names::Barrier) {
      After.push_back(Call->getParent()->splitBasicBlock(Call));
      Call->eraseFromParent();
    }
  }
  return After;
}

ItemDivergence::ItemDivergence(Function& F, ArrayRef<BasicBlock*> AfterBarriers) {
  SetVector<const BasicBlock*> LeadToBarrier;
  for (const BasicBlock* After : AfterBarriers)
    LeadToBarrier.insert(After);
  for (size_t Next = 0; Next < LeadToBarrier.size(); ++Next)
    LeadToBarrier.insert_range(predecessors(LeadToBarrier[Next]));
  const SmallPtrSet<const BasicBlock*, 8> Meetings(from_range, AfterBarriers);
  const PostDominatorTree PostDominators(F);

  // Items that part at a branch meet again at its post-dominator or at a barrier. Phis up to there can differ.
  const auto Diverge = [&](const BasicBlock& From) {
    const DomTreeNode* Parent = PostDominators.getNode(&From)->getIDom();
    SetVector<const BasicBlock*> Apart(succ_begin(&From), succ_end(&From));
    bool CanReturn = false;
    bool CanWait = false;
    for (size_t Next = 0; Next < Apart.size(); ++Next) {
      const BasicBlock* Block = Apart[Next];
      for (const PHINode& Phi : Block->phis())
        Varying.insert(&Phi);
      CanWait |= Meetings.contains(Block);
      CanReturn |= isa<ReturnInst>(Block->getTerminator());
      if (!Meetings.contains(Block) && (!Parent || Block != Parent->getBlock()))
        Apart.insert_range(successors(Block));
    }
    HasEarlyExits |= CanReturn && CanWait;
  };

  for (const Instruction& I : instructions(F)) {
    if (isSourceOfDivergence(I))
      Varying.insert(&I);
  }
  for (size_t Next = 0; Next < Varying.size(); ++Next) {
    const auto* I = cast<Instruction>(Varying[Next]);
    Varying.insert_range(I->users());
    if (!I->isTerminator() || I->getNumSuccessors() < 2)
      continue;
    // Where all ways but one only leave, the items that stay still agree.
    const auto Staying =
        count_if(successors(I), [&](const BasicBlock* Block) { return LeadToBarrier.contains(Block); });
    if (Staying == 1)
      HasEarlyExits |= any_of(successors(I), [&](const BasicBlock* Block) {
        return !LeadToBarrier.contains(Block) && !isa<UnreachableInst>(Block->getTerminator());
      });
    else if (Staying > 1)
      Diverge(*I->getParent());
  }
}

} // namespace reach
