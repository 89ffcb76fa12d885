#include "targets/host/ParallelAccesses.h"

#include "support/IR.h"
#include "targets/Barriers.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral ItemLoopProperty = "reach.items";

/// The vectoriser may reorder the strided accesses of a parallel loop, so within one item no access may depend on an
/// earlier store through a pointer that it cannot relate to its own.
bool mayDependOn(const Instruction& Access, const StoreInst& Earlier) {
  const Value* Own = getUnderlyingObject(getLoadStorePointerOperand(&Access), 0);
  const Value* Stored = getUnderlyingObject(Earlier.getPointerOperand(), 0);
  if (Own == Stored)
    return isa<LoadInst>(Access);
  // Buffers' addresses are loaded, and are never those of local memory or of saved values.
  const auto IsApart = [](const Value* One, const Value* Other) {
    return isIdentifiedObject(One) &&
           (isIdentifiedObject(Other) || (isa<LoadInst>(Other) && isInvariantLoad(*cast<LoadInst>(Other))));
  };
  return !isInvariantLoad(Access) && !IsApart(Own, Stored) && !IsApart(Stored, Own);
}

/// The accesses of a loop; none if they cannot all be marked. The items share the stack, so a variable rules it out.
SmallVector<Instruction*> independentAccesses(Loop& Items, LoopInfo& Loops) {
  SmallVector<Instruction*> Accesses;
  SmallVector<StoreInst*> Stores;
  LoopBlocksRPO Blocks(&Items);
  Blocks.perform(&Loops);
  for (BasicBlock* Block : Blocks) {
    for (Instruction& I : *Block) {
      if (any_of(I.operand_values(),
                 [](const Value* Operand) { return isa<AllocaInst>(getUnderlyingObject(Operand, 0)); }))
        return {};
      if (!I.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&I))
        continue;
      if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile() ||
          any_of(Stores, [&](const StoreInst* Earlier) { return mayDependOn(I, *Earlier); }))
        return {};
      Accesses.push_back(&I);
      if (auto* Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
    }
  }
  return Accesses;
}

MDNode* property(LLVMContext& Context, StringRef Name, ArrayRef<Metadata*> Values = {}) {
  SmallVector<Metadata*> Operands{MDString::get(Context, Name)};
  append_range(Operands, Values);
  return MDNode::get(Context, Operands);
}

} // namespace

void markAsItemLoop(Instruction& Backedge, bool IsShort) {
  LLVMContext& Context = Backedge.getContext();
  SmallVector<MDNode*> Properties{property(Context, ItemLoopProperty),
                                  property(Context, "llvm.loop.unroll.runtime.disable")};
  // Unrolled, the vector loop would be too long for a row of 16 or 32 items, and never run.
  if (IsShort)
    Properties.push_back(property(Context, "llvm.loop.interleave.count",
                                  {ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Context), 1))}));
  Backedge.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(Context, nullptr, {}, Properties));
}

void markParallelAccesses(Function& F) {
  LLVMContext& Context = F.getContext();
  const DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop* Each : Loops.getLoopsInPreorder()) {
    if (!findOptionMDForLoop(Each, ItemLoopProperty))
      continue;
    MDNode* Group = MDNode::getDistinct(Context, {});
    for (Instruction* Access : independentAccesses(*Each, Loops))
      Access->setMetadata(LLVMContext::MD_access_group, Group);
    Each->setLoopID(makePostTransformationMetadata(Context, Each->getLoopID(), {},
                                                   {property(Context, "llvm.loop.parallel_accesses", {Group})}));
  }
}

} // namespace reach
