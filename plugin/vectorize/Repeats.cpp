#include "vectorize/Repeats.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace reach {
namespace {

constexpr unsigned MaxInstructions = 16;

/// Follows an address back to one division, and finds its rule as if each lane had the next quotient.
class RepeatFinder {
public:
  explicit RepeatFinder(Lanes& State) : State(State), B(State.B) {}

  std::optional<Repeats> run(Value* Address) {
    const std::optional<Affine> Rule = ruleOf(Address);
    return Rule && Run != 0 ? std::optional(Repeats{*Rule, Phase, Run}) : std::nullopt;
  }

private:
  std::optional<Affine> ruleOf(Value* V) {
    if (const std::optional<Affine> Known = State.affine(V))
      return Known->constantStride() == 0 ? Known : std::nullopt;
    auto* I = dyn_cast<Instruction>(V);
    if (!I || !isa<BinaryOperator, CastInst, GetElementPtrInst>(I) || ++Seen > MaxInstructions)
      return std::nullopt;
    if (const std::optional<Affine> Quotient = divide(*I))
      return Quotient;
    return findAffine(State, *I, [&](Value* Each) { return ruleOf(Each); });
  }

  std::optional<Affine> divide(Instruction& I) {
    const auto* Amount = isa<BinaryOperator>(I) ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    const std::optional<Affine> X = Amount ? State.affine(I.getOperand(0)) : std::nullopt;
    if (!X || X->constantStride() != 1 || Run != 0 || Amount->getBitWidth() < 32)
      return std::nullopt;
    const APInt& Number = Amount->getValue();
    const bool IsMask = I.getOpcode() == Instruction::And && Number.isShiftedMask() && Number.getActiveBits() > 16;
    uint64_t Divisor = 0;
    if (is_contained({Instruction::UDiv, Instruction::SDiv}, I.getOpcode()))
      Divisor = Number.getLimitedValue();
    else if (IsMask || is_contained({Instruction::LShr, Instruction::AShr}, I.getOpcode()))
      Divisor = uint64_t{1} << std::min<uint64_t>(IsMask ? Number.countr_zero() : Number.getLimitedValue(), 63);
    if (Divisor < 2 || Divisor > State.Options.Width)
      return std::nullopt;

    Run = Divisor;
    const auto Like = [&](uint64_t Each) { return ConstantInt::get(I.getType(), Each); };
    Value* Rest = B.CreateURem(X->Base, Like(Run));
    Phase = B.CreateTrunc(Rest, B.getInt32Ty());
    // No lane is negative, or has a bit that a mask clears from the top.
    const unsigned Bits = std::min(IsMask ? Number.getActiveBits() : UINT_MAX, Number.getBitWidth() - 1);
    Value* Holds = State.both(X->Holds, B.CreateICmpULT(X->Base, Like(maxUIntN(Bits) - State.Options.Width)));
    return IsMask ? Affine{B.CreateSub(X->Base, Rest), Like(Run), Holds}
                  : Affine{B.CreateUDiv(X->Base, Like(Run)), Like(1), Holds};
  }

  Lanes& State;
  Builder& B;
  Value* Phase = nullptr;
  uint64_t Run = 0;
  unsigned Seen = 0;
};

/// Machines permute only elements of 32 bits or more.
IntegerType* permutedType(LoadInst& Load) {
  return IntegerType::get(Load.getContext(), std::max(32U, Load.getType()->getScalarSizeInBits()));
}

unsigned lanesInRegister(Lanes& State, LoadInst& Load) {
  const unsigned Bits = State.Machine.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  return std::min(State.Options.Width, Bits / permutedType(Load)->getBitWidth());
}

} // namespace

std::optional<Repeats> findRepeats(Lanes& State, Instruction& Access) {
  auto* Load = dyn_cast<LoadInst>(&Access);
  const int64_t Size = Load ? Load->getType()->getScalarSizeInBits() / 8 : 0;
  if (Size == 0 || State.Options.IsForThread || !canMask(State, *Load, lanesInRegister(State, *Load)))
    return std::nullopt;
  std::optional<Repeats> Found = RepeatFinder(State).run(Load->getPointerOperand());
  const int64_t Stride = Found ? Found->Address.constantStride().value_or(0) : 0;
  if (!Found || Stride <= 0 || Stride % Size != 0)
    return std::nullopt;
  // The lanes of one register must find their elements in one register. That may need them to start with a run.
  const unsigned Length = lanesInRegister(State, *Load);
  const uint64_t Step = Stride / Size;
  if (Step < Length && divideCeil(Length - 1, Found->Run) * Step < Length)
    return Found;
  if (Length % Found->Run != 0 || Step > Found->Run)
    return std::nullopt;
  Found->Address.Holds = State.both(Found->Address.Holds, State.B.CreateIsNull(Found->Phase));
  Found->Phase = State.B.getInt32(0);
  return Found;
}

Value* loadRepeats(Lanes& State, LoadInst& Load, const Repeats& Found) {
  Builder& B = State.B;
  const unsigned Length = lanesInRegister(State, Load);
  const unsigned Bits = Load.getType()->getScalarSizeInBits();
  const uint64_t Step = Found.Address.constantStride().value_or(0) / (Bits / 8);
  const auto VectorOf = [&](Type* Element) { return FixedVectorType::get(Element, Length); };
  const auto PlaceOf = [&](Value* Lane) {
    Type* T = Lane->getType();
    return B.CreateMul(B.CreateUDiv(Lane, ConstantInt::get(T, Found.Run)), ConstantInt::get(T, Step));
  };
  Value* Counts = B.CreateStepVector(VectorOf(B.getInt32Ty()));
  SmallVector<Value*> Parts;
  for (unsigned First = 0; First < State.Options.Width; First += Length) {
    Value* Lane = B.CreateAdd(Found.Phase, B.getInt32(First));
    Value* Start = B.CreateGEP(Load.getType(), Found.Address.Base, B.CreateZExt(PlaceOf(Lane), B.getInt64Ty()));
    Value* Phase = B.CreateURem(Lane, B.getInt32(Found.Run));
    Value* Last = B.CreateVectorSplat(Length, PlaceOf(B.CreateAdd(Phase, B.getInt32(Length - 1))));
    Value* Window =
        B.CreateMaskedLoad(VectorOf(B.getIntNTy(Bits)), Start, Load.getAlign(), B.CreateICmpULE(Counts, Last),
                           Constant::getNullValue(VectorOf(B.getIntNTy(Bits))));
    Value* Places = PlaceOf(B.CreateAdd(B.CreateVectorSplat(Length, Phase), Counts));
    Type* Wide = VectorOf(permutedType(Load));
    // Without the freezes, LLVM would narrow the permutation again.
    Value* Moved =
        State.permute(B.CreateFreeze(B.CreateZExt(Window, Wide)), B.CreateFreeze(B.CreateZExt(Places, Wide)));
    Parts.push_back(B.CreateBitCast(B.CreateTrunc(Moved, Window->getType()), VectorOf(Load.getType())));
  }
  return Parts.size() == 1 ? Parts.front() : concatenateVectors(B, Parts);
}

} // namespace reach
