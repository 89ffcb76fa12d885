#include "support/IR.h"
#include "targets/gpu/Lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace reach {
namespace {

/// Makes an access relaxed, and returns the ordering that it had.
AtomicOrdering relax(Instruction& I) {
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  const auto Exchange = [](auto& Access) {
    const AtomicOrdering Old = Access.getOrdering();
    Access.setOrdering(Relaxed);
    return Old;
  };
  if (auto* Load = dyn_cast<LoadInst>(&I))
    return Exchange(*Load);
  if (auto* Store = dyn_cast<StoreInst>(&I))
    return Exchange(*Store);
  if (auto* Update = dyn_cast<AtomicRMWInst>(&I))
    return Exchange(*Update);
  auto& Swap = cast<AtomicCmpXchgInst>(I);
  const AtomicOrdering Old = Swap.getMergedOrdering();
  Swap.setSuccessOrdering(Relaxed);
  Swap.setFailureOrdering(Relaxed);
  return Old;
}

/// No other item can see private memory, and GPUs have no atomics for it.
void makePlain(Instruction& I) {
  if (auto* Update = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Update);
  else if (auto* Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    lowerAtomicCmpXchgInst(Swap);
  else if (auto* Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else
    cast<StoreInst>(I).setAtomic(AtomicOrdering::NotAtomic);
}

} // namespace

void scopeAtomics(Module& M, StringRef ScopeName) {
  const SyncScope::ID Scope = M.getContext().getOrInsertSyncScopeID(ScopeName);
  for (Function* F : definitions(M)) {
    for (Instruction* I : filter_to_vector(collect(*F), [](Instruction* Each) { return Each->isAtomic(); })) {
      if (getAtomicSyncScopeID(I) != SyncScope::System && isa<FenceInst>(I))
        continue;
      setAtomicSyncScopeID(I, Scope);
      if (isa<FenceInst>(I))
        continue;
      if (isa<AllocaInst>(getUnderlyingObject(I->getOperand(isa<StoreInst>(I) ? 1 : 0)))) {
        makePlain(*I);
        continue;
      }
      const AtomicOrdering Ordering = relax(*I);
      if (isReleaseOrStronger(Ordering))
        Builder(I).CreateFence(Ordering == AtomicOrdering::SequentiallyConsistent ? Ordering : AtomicOrdering::Release,
                               Scope);
      if (isAcquireOrStronger(Ordering) && !isa<StoreInst>(I))
        Builder(I->getNextNode()).CreateFence(AtomicOrdering::Acquire, Scope);
    }
  }
}

} // namespace reach
