// No CPU divides vectors of integers, so this multiplies, or divides doubles.
#include "vectorize/Lanes.h"

#include <llvm/Support/DivisionByConstantInfo.h>

using namespace llvm;

namespace reach {
namespace {

/// The high half of a 64-bit product, from products of 32-bit halves.
Value* multiplyHigh(Builder& B, Value* X, uint64_t Factor) {
  const auto Low = [&](Value* V) { return B.CreateAnd(V, UINT32_MAX); };
  const auto High = [&](Value* V) { return B.CreateLShr(V, 32); };
  const auto Times = [&](Value* V, uint32_t Half) { return B.CreateMul(V, ConstantInt::get(V->getType(), Half)); };
  Value* First = B.CreateAdd(Times(High(X), Lo_32(Factor)), High(Times(Low(X), Lo_32(Factor))));
  Value* Second = B.CreateAdd(Times(Low(X), Hi_32(Factor)), Low(First));
  return B.CreateAdd(Times(High(X), Hi_32(Factor)), B.CreateAdd(High(First), High(Second)));
}

Value* divideByMultiplying(Builder& B, Value* X, const APInt& Divisor, bool IsSigned) {
  if (IsSigned) {
    Value* Size =
        divideByMultiplying(B, B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse()), Divisor.abs(), false);
    return B.CreateSelect(Divisor.isNegative() ? B.CreateIsNotNeg(X) : B.CreateIsNeg(X), B.CreateNeg(Size), Size);
  }
  const auto Rule = UnsignedDivisionByConstantInfo::get(Divisor);
  Value* Quotient = multiplyHigh(B, B.CreateLShr(X, Rule.PreShift), Rule.Magic.getZExtValue());
  if (Rule.IsAdd)
    Quotient = B.CreateAdd(B.CreateLShr(B.CreateSub(X, Quotient), 1), Quotient);
  return B.CreateLShr(Quotient, Rule.PostShift);
}

} // namespace

Value* widenDivision(Lanes& State, Instruction& I) {
  Builder& B = State.B;
  const bool IsSigned = is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode());
  const auto Finish = [&](Value* X, Value* Y, Value* Quotient) {
    return is_contained({Instruction::URem, Instruction::SRem}, I.getOpcode())
               ? B.CreateSub(X, B.CreateMul(Quotient, Y))
               : Quotient;
  };
  if (const auto* Known = dyn_cast<ConstantInt>(I.getOperand(1))) {
    // LLVM shifts for a power of two, and multiplies where the machine has the high half of a product.
    const APInt& Divisor = Known->getValue();
    if (Divisor.getBitWidth() < 64 || (IsSigned ? Divisor.abs() : Divisor).popcount() < 2)
      return nullptr;
    Value* X = State.vector(I.getOperand(0));
    return Finish(X, State.vector(I.getOperand(1)), divideByMultiplying(B, X, Divisor, IsSigned));
  }

  // The quotient of two doubles below 2^52 never rounds up to a whole number.
  constexpr unsigned ExactBits = 52;
  Type* Integers = State.widen(I.getType());
  Type* Reals = State.widen(B.getDoubleTy());
  Value* X = State.blend(State.vector(I.getOperand(0)), Constant::getNullValue(Integers));
  Value* Y = State.blend(State.vector(I.getOperand(1)), ConstantInt::get(Integers, 1));
  if (I.getType()->getIntegerBitWidth() < ExactBits) {
    const auto Real = [&](Value* V) { return IsSigned ? B.CreateSIToFP(V, Reals) : B.CreateUIToFP(V, Reals); };
    Value* Quotient = B.CreateFDiv(Real(X), Real(Y));
    return Finish(X, Y, IsSigned ? B.CreateFPToSI(Quotient, Integers) : B.CreateFPToUI(Quotient, Integers));
  }
  // Such an integer is the low bits of its sum with 2^52, which needs no instruction for conversions.
  Value* Offset = ConstantFP::get(Reals, 0x1p52);
  Value* OffsetBits = B.CreateBitCast(Offset, Integers);
  const auto Real = [&](Value* V) { return B.CreateFSub(B.CreateBitCast(B.CreateOr(V, OffsetBits), Reals), Offset); };
  const auto InDoubles = [&] {
    Value* Whole = B.CreateUnaryIntrinsic(Intrinsic::floor, B.CreateFDiv(Real(X), Real(Y)));
    return Finish(X, Y, B.CreateXor(B.CreateBitCast(B.CreateFAdd(Whole, Offset), Integers), OffsetBits));
  };
  Value* AreSmall = B.CreateIsNull(State.bits(B.CreateIsNotNull(B.CreateLShr(B.CreateOr(X, Y), ExactBits))));
  return State.choose(AreSmall, InDoubles, [&] { return byLane(State, I); });
}

} // namespace reach
