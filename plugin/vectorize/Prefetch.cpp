#include "vectorize/Prefetch.h"

#include "support/Evolution.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

constexpr int64_t BytesAhead = 2048;
constexpr int64_t ShortestRowBytes = 1024;
/// A longer loop has pushed the lines out of the cache again by the time that they are wanted.
constexpr unsigned MaxRounds = 64;
/// The machine follows so many plain loads better by itself.
constexpr unsigned FewLoads = 2;
constexpr unsigned NearestCache = 3;
constexpr size_t MaxPrefetchesCompared = 64;

/// Whether each round of the loop reads a row of its own, and few enough of them.
bool walksRows(LoadInst& Load, const Loop& Around, ScalarEvolution& Evolution) {
  const SCEV* Address = Evolution.getSCEV(Load.getPointerOperand());
  const auto* Walk = dyn_cast<SCEVAddRecExpr>(Address);
  if (!Walk || Walk->getLoop() != &Around || !Around.isOutermost() ||
      Evolution.getSmallConstantTripCount(&Around) > MaxRounds)
    return false;
  const auto* Step = dyn_cast<SCEVConstant>(Walk->getStepRecurrence(Evolution));
  return !Step || Step->getAPInt().abs().uge(ShortestRowBytes);
}

} // namespace

void prefetchForLaterItems(Lanes& State, LoadInst& Load, ScalarEvolution& Evolution, unsigned Loads) {
  const std::optional<Affine> Rule = State.affine(Load.getPointerOperand());
  const Loop* Around = State.Shapes.Loops.getLoopFor(Load.getParent());
  if (!Rule || !State.Options.Prefetches || !isa<LoadInst>(getUnderlyingObject(Load.getPointerOperand(), 0)) ||
      (Around ? !walksRows(Load, *Around, Evolution) : Loads <= FewLoads && !State.Mask))
    return;
  const int64_t Stride = Rule->constantStride().value_or(Load.getDataLayout().getTypeAllocSize(Load.getType()));
  if (Stride <= 0 || Stride > CacheLineBytes)
    return;
  Builder& B = State.B;
  const int64_t Bytes = Stride * State.Options.Width;
  const int64_t Ahead = Around ? Bytes : std::max(Bytes, BytesAhead);
  for (int64_t Offset = Ahead; Offset < Ahead + Bytes; Offset += CacheLineBytes)
    B.CreateIntrinsic(Intrinsic::prefetch, {Rule->Base->getType()},
                      {B.CreatePtrAdd(Rule->Base, B.getInt64(Offset)), /*read*/ B.getInt32(0), B.getInt32(NearestCache),
                       /*data*/ B.getInt32(1)});
}

void removeRepeatedPrefetches(Function& F) {
  const auto IsPrefetch = [](const IntrinsicInst* Each) { return Each->getIntrinsicID() == Intrinsic::prefetch; };
  const auto All = filter_to_vector(collect<IntrinsicInst>(F), IsPrefetch);
  if (All.size() < 2)
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  FunctionEvolution Analyses(F, Dominators, Loops);
  ScalarEvolution& Evolution = Analyses.Evolution;
  SmallVector<IntrinsicInst*> Kept;
  for (IntrinsicInst* Each : All) {
    Value* Address = Each->getArgOperand(0);
    const auto Covers = [&](const IntrinsicInst* Earlier) {
      const std::optional<APInt> Distance =
          Evolution.computeConstantDifference(Evolution.getSCEV(Address), Evolution.getSCEV(Earlier->getArgOperand(0)));
      return Distance && Distance->abs().ult(CacheLineBytes) && Dominators.dominates(Earlier, Each);
    };
    if (none_of(ArrayRef(Kept).take_back(MaxPrefetchesCompared), Covers)) {
      Kept.push_back(Each);
      continue;
    }
    Each->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(Address);
  }
}

} // namespace reach
