#include "legalize/Legalize.h"
#include "vectorize/Lanes.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace reach {
namespace {

bool hasVectorForm(Intrinsic::ID Id) {
  return isTriviallyVectorizable(Id) || is_contained({Intrinsic::uadd_with_overflow, Intrinsic::sadd_with_overflow,
                                                      Intrinsic::usub_with_overflow, Intrinsic::ssub_with_overflow},
                                                     Id);
}

Value* acrossLanes(Lanes& State, CallBase& Call) {
  Builder& B = State.B;
  Value* Own = State.vector(Call.getArgOperand(0));
  Value* IsWhole = State.scalar(Call.getArgOperand(Call.arg_size() - 1));
  if (calleeName(Call) == LaneBallot) {
    Value* Votes = B.CreateLogicalAnd(State.mask(), B.CreateIsNotNull(Own));
    return B.CreateSelect(IsWhole, State.splat(B.CreateZExt(State.bits(Votes), Call.getType())),
                          B.CreateZExt(Votes, State.widen(Call.getType())));
  }
  // A lane that is not active may hold poison.
  Own = B.CreateFreeze(Own);
  Value* Sources = B.CreateAnd(B.CreateFreeze(State.vector(Call.getArgOperand(1))), State.Options.Width - 1);
  return B.CreateSelect(IsWhole, State.permute(Own, Sources), Own);
}

Value* widenCall(Lanes& State, CallBase& Call) {
  if (involvesOtherLanes(Call))
    return acrossLanes(State, Call);
  const Intrinsic::ID Id = Call.getIntrinsicID();
  if (isVendorMaths(*Call.getCalledFunction())) {
    // What an idle lane holds could send the whole vector down a slow path.
    const auto Args = map_to_vector(Call.args(), [&](Value* Each) {
      return State.blend(State.vector(Each), ConstantFP::get(State.widen(Each->getType()), 1));
    });
    Value* Result = State.Options.Maths ? State.Options.Maths(State.B, calleeName(Call), Args) : nullptr;
    return Result ? Result : byLane(State, Call);
  }
  SmallVector<Value*> Args;
  for (const auto [Index, Each] : enumerate(Call.args())) {
    const bool StaysScalar = isVectorIntrinsicWithScalarOpAtArg(Id, Index, nullptr);
    if (StaysScalar && State.Shapes.varies(Each))
      return byLane(State, Call);
    Args.push_back(StaysScalar ? State.scalar(Each) : State.vector(Each));
  }
  return State.B.CreateIntrinsic(State.widen(Call.getType()), Id, Args, isa<FPMathOperator>(Call) ? &Call : nullptr);
}

} // namespace

Value* byLane(Lanes& State, Instruction& I) {
  const auto Operands = map_to_vector(I.operand_values(), [&](Value* Each) {
    return State.Shapes.varies(Each) ? State.vector(Each) : State.scalar(Each);
  });
  return State.forEachLane(I.getType(), Operands, [&](ArrayRef<Value*> Elements) {
    Instruction* One = I.clone();
    for (const auto [Index, Each] : enumerate(Elements))
      One->setOperand(Index, Each);
    return State.B.Insert(One);
  });
}

bool isDoneByLane(const Instruction& I) {
  const auto* Call = dyn_cast<CallBase>(&I);
  return Call ? !hasVectorForm(Call->getIntrinsicID()) && !involvesOtherLanes(I) &&
                    !isVendorMaths(*Call->getCalledFunction())
              : I.isAtomic();
}

Value* widenOperation(Lanes& State, Instruction& I) {
  Builder& B = State.B;
  if (isDoneByLane(I))
    return byLane(State, I);
  if (auto* Call = dyn_cast<CallBase>(&I))
    return widenCall(State, *Call);
  if (Value* Result = I.isIntDivRem() && !State.Options.IsForThread ? widenDivision(State, I) : nullptr)
    return Result;

  Instruction* Wide = I.clone();
  Wide->mutateType(State.widen(I.getType()));
  Wide->dropUnknownNonDebugMetadata();
  for (Use& Operand : Wide->operands()) {
    const bool MayBeScalar = isa<GetElementPtrInst>(I) || (isa<SelectInst>(I) && Operand.getOperandNo() == 0);
    Operand.set(MayBeScalar && !State.Shapes.varies(Operand) ? State.scalar(Operand) : State.vector(Operand));
    if (I.isIntDivRem() && Operand.getOperandNo() == 1 && !isa<Constant>(Operand))
      Operand.set(State.blend(Operand, ConstantInt::get(Wide->getType(), 1)));
  }
  return B.Insert(Wide);
}

} // namespace reach
