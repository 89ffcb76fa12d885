// Expansions into plain operations, each written for integers of any width.
#include "support/IR.h"
#include "support/Passes.h"
#include "targets/gpu/Lowering.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

using namespace llvm;

namespace reach {
namespace {

unsigned bitsOf(const Value* V) { return V->getType()->getScalarSizeInBits(); }
Constant* like(const Value* V, uint64_t Number) { return ConstantInt::get(V->getType(), Number); }

Value* negateIf(Builder& B, Value* Condition, Value* X) {
  return B.CreateSelect(Condition, X->getType()->isFloatingPointTy() ? B.CreateFNeg(X) : B.CreateNeg(X), X);
}

/// Converts the top 64 bits, with the last one set if any below is, so that rounding sees them; then scales.
Value* wideIntegerToFloat(Builder& B, Value* X, Type* To, bool IsSigned) {
  Value* IsNegative = IsSigned ? B.CreateIsNeg(X) : B.getFalse();
  Value* Magnitude = negateIf(B, IsNegative, X);
  Value* Length = B.CreateSub(like(X, bitsOf(X)), B.CreateBinaryIntrinsic(Intrinsic::ctlz, Magnitude, B.getFalse()));
  Value* Shift = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Length, like(X, 64));
  Value* Top = B.CreateLShr(Magnitude, Shift);
  Value* IsInexact = B.CreateICmpNE(B.CreateShl(Top, Shift), Magnitude);
  Value* Rounded =
      B.CreateUIToFP(B.CreateOr(B.CreateTrunc(Top, B.getInt64Ty()), B.CreateZExt(IsInexact, B.getInt64Ty())), To);
  Value* Exponent = B.CreateBinaryIntrinsic(Intrinsic::umin, B.CreateTrunc(Shift, B.getInt64Ty()), B.getInt64(1024));
  Value* Scale = B.CreateBitCast(B.CreateShl(B.CreateAdd(Exponent, B.getInt64(1023)), 52), B.getDoubleTy());
  return negateIf(B, IsNegative, B.CreateFMul(Rounded, B.CreateFPTrunc(Scale, To)));
}

Value* floatToWideInteger(Builder& B, Value* X, Type* To) {
  Value* Bits = B.CreateBitCast(B.CreateFPExt(X, B.getDoubleTy()), B.getInt64Ty());
  Value* Significand = B.CreateOr(B.CreateAnd(Bits, maskTrailingOnes<uint64_t>(52)), uint64_t{1} << 52U);
  Value* Exponent = B.CreateAnd(B.CreateLShr(Bits, 52), 0x7FF);
  Value* Point = B.getInt64(1023 + 52);
  Value* Right = B.CreateBinaryIntrinsic(Intrinsic::umin, B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Point, Exponent),
                                         B.getInt64(63));
  Value* Left = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Exponent, Point);
  return negateIf(B, B.CreateIsNeg(Bits),
                  B.CreateShl(B.CreateZExt(B.CreateLShr(Significand, Right), To), B.CreateZExt(Left, To)));
}

/// The result, and whether it overflowed.
std::pair<Value*, Value*> checkedOperation(Builder& B, BinaryOpIntrinsic& Call) {
  Value* X = Call.getLHS();
  Value* Y = Call.getRHS();
  const Instruction::BinaryOps Operation = Call.getBinaryOp();
  if (Operation == Instruction::Mul) {
    const auto Widen = [&](Value* V) { return B.CreateIntCast(V, B.getIntNTy(2 * bitsOf(X)), Call.isSigned()); };
    Value* Exact = B.CreateMul(Widen(X), Widen(Y));
    Value* Result = B.CreateTrunc(Exact, X->getType());
    return {Result, B.CreateICmpNE(Widen(Result), Exact)};
  }
  Value* Result = B.CreateBinOp(Operation, X, Y);
  if (!Call.isSigned())
    return {Result, Operation == Instruction::Add ? B.CreateICmpULT(Result, X) : B.CreateICmpULT(X, Y)};
  return {Result, B.CreateIsNeg(
                      B.CreateAnd(B.CreateXor(Result, X), B.CreateXor(Operation == Instruction::Add ? Result : X, Y)))};
}

Value* saturatingOperation(Builder& B, SaturatingInst& Call) {
  const auto [Result, Overflowed] = checkedOperation(B, Call);
  const unsigned Bits = bitsOf(Result);
  Value* Limit = Call.getBinaryOp() == Instruction::Add ? B.getInt(APInt::getMaxValue(Bits)) : like(Result, 0);
  if (Call.isSigned())
    Limit = B.CreateSelect(B.CreateIsNeg(Result), B.getInt(APInt::getSignedMaxValue(Bits)),
                           B.getInt(APInt::getSignedMinValue(Bits)));
  return B.CreateSelect(Overflowed, Limit, Result);
}

Value* funnelShift(Builder& B, Value* High, Value* Low, Value* Count, bool IsLeft) {
  Value* Amount = B.CreateURem(Count, like(Count, bitsOf(Count)));
  Value* Rest = B.CreateSub(like(Count, bitsOf(Count) - 1), Amount);
  return IsLeft ? B.CreateOr(B.CreateShl(High, Amount), B.CreateLShr(B.CreateLShr(Low, 1), Rest))
                : B.CreateOr(B.CreateShl(B.CreateShl(High, 1), Rest), B.CreateLShr(Low, Amount));
}

Value* reverseFields(Builder& B, Value* X, unsigned FieldBits) {
  Value* Reversed = like(X, 0);
  for (unsigned From = 0; From < bitsOf(X); From += FieldBits) {
    Value* Field = B.CreateAnd(B.CreateLShr(X, From), APInt::getLowBitsSet(bitsOf(X), FieldBits));
    Reversed = B.CreateOr(B.CreateShl(Field, bitsOf(X) - FieldBits - From), Reversed);
  }
  return Reversed;
}

/// Counts in 64-bit pieces, for which every device has an instruction.
Value* countBits(Builder& B, Intrinsic::ID Count, Value* X) {
  if (Count == Intrinsic::cttz)
    return countBits(B, Intrinsic::ctpop, B.CreateAnd(B.CreateNot(X), B.CreateSub(X, like(X, 1))));
  const unsigned Pieces = divideCeil(bitsOf(X), 64);
  Value* Total = B.getInt64(0);
  for (const unsigned Index : seq(Pieces)) {
    Value* Piece = B.CreateZExtOrTrunc(B.CreateLShr(X, uint64_t{64} * Index), B.getInt64Ty());
    if (Count == Intrinsic::ctpop)
      Total = B.CreateAdd(B.CreateUnaryIntrinsic(Count, Piece), Total);
    else
      Total = B.CreateAdd(B.CreateBinaryIntrinsic(Count, Piece, B.getFalse()),
                          B.CreateSelect(B.CreateIsNull(Piece), Total, B.getInt64(0)));
  }
  return B.CreateZExtOrTrunc(B.CreateSub(Total, B.getInt64(Count == Intrinsic::ctlz ? (Pieces * 64) - bitsOf(X) : 0)),
                             X->getType());
}

Value* classify(Builder& B, Value* X, uint64_t Classes) {
  const fltSemantics& Format = X->getType()->getFltSemantics();
  Value* Bits = B.CreateBitCast(X, B.getIntNTy(bitsOf(X)));
  Value* Magnitude = B.CreateAnd(Bits, APInt::getSignedMaxValue(bitsOf(X)));
  const APInt Infinity = APFloat::getInf(Format).bitcastToAPInt();
  // The least magnitude of each class, with the class if it is positive and if it is negative.
  const std::tuple<APInt, FPClassTest, FPClassTest> Steps[] = {
      {APInt(bitsOf(X), 0), fcPosZero, fcNegZero},
      {APInt(bitsOf(X), 1), fcPosSubnormal, fcNegSubnormal},
      {APFloat::getSmallestNormalized(Format).bitcastToAPInt(), fcPosNormal, fcNegNormal},
      {Infinity, fcPosInf, fcNegInf},
      {Infinity + 1, fcSNan, fcSNan},
      {APFloat::getQNaN(Format).bitcastToAPInt(), fcQNan, fcQNan}};
  Value* Class = B.getInt32(0);
  for (const auto& [Least, Positive, Negative] : Steps)
    Class = B.CreateSelect(B.CreateICmpUGE(Magnitude, B.getInt(Least)),
                           B.CreateSelect(B.CreateIsNeg(Bits), B.getInt32(Negative), B.getInt32(Positive)), Class);
  return B.CreateIsNotNull(B.CreateAnd(Class, Classes));
}

/// The NaN-propagating minimum or maximum, for which -0 is less than +0.
Value* strictExtreme(Builder& B, Value* X, Value* Y, bool IsMinimum) {
  Value* IsNegative = B.CreateIsNeg(B.CreateBitCast(X, B.getIntNTy(bitsOf(X))));
  Value* IsLess = B.CreateSelect(B.CreateFCmpOEQ(X, Y), IsNegative, B.CreateFCmpOLT(X, Y));
  return B.CreateSelect(B.CreateFCmpUNO(X, Y), B.CreateFAdd(X, Y),
                        B.CreateSelect(IsLess, IsMinimum ? X : Y, IsMinimum ? Y : X));
}

Value* saturatingConversion(Builder& B, Value* X, Type* To, bool IsSigned) {
  const unsigned Bits = To->getIntegerBitWidth();
  const double Limit = std::ldexp(1.0, static_cast<int>(Bits) - (IsSigned ? 1 : 0));
  Value* Result = IsSigned ? B.CreateFPToSI(X, To) : B.CreateFPToUI(X, To);
  Result = B.CreateSelect(B.CreateFCmpOGE(X, ConstantFP::get(X->getType(), Limit)),
                          B.getInt(IsSigned ? APInt::getSignedMaxValue(Bits) : APInt::getMaxValue(Bits)), Result);
  Result = B.CreateSelect(B.CreateFCmpOLE(X, ConstantFP::get(X->getType(), IsSigned ? -Limit : 0)),
                          B.getInt(IsSigned ? APInt::getSignedMinValue(Bits) : APInt::getZero(Bits)), Result);
  return B.CreateSelect(B.CreateFCmpUNO(X, X), ConstantInt::get(To, 0), Result);
}

/// Null if the intrinsic stays.
Value* expandIntrinsic(Builder& B, IntrinsicInst& Call) {
  Value* X = Call.arg_empty() ? nullptr : Call.getArgOperand(0);
  if (auto* Extreme = dyn_cast<MinMaxIntrinsic>(&Call))
    return B.CreateSelect(B.CreateICmp(Extreme->getPredicate(), X, Extreme->getRHS()), X, Extreme->getRHS());
  if (auto* Order = dyn_cast<CmpIntrinsic>(&Call))
    return B.CreateSub(B.CreateZExt(B.CreateICmp(Order->getGTPredicate(), X, Order->getRHS()), Call.getType()),
                       B.CreateZExt(B.CreateICmp(Order->getLTPredicate(), X, Order->getRHS()), Call.getType()));
  if (auto* Saturating = dyn_cast<SaturatingInst>(&Call))
    return saturatingOperation(B, *Saturating);
  if (auto* Checked = dyn_cast<WithOverflowInst>(&Call)) {
    const auto [Result, Overflowed] = checkedOperation(B, *Checked);
    return B.CreateInsertValue(B.CreateInsertValue(PoisonValue::get(Call.getType()), Result, 0), Overflowed, 1);
  }
  switch (const Intrinsic::ID Id = Call.getIntrinsicID()) {
  case Intrinsic::abs:
    return negateIf(B, B.CreateIsNeg(X), X);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(B, X, Call.getArgOperand(1), Call.getArgOperand(2), Id == Intrinsic::fshl);
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return reverseFields(B, X, Id == Intrinsic::bswap ? 8 : 1);
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
    return Id != Intrinsic::cttz && (bitsOf(X) == 32 || bitsOf(X) == 64) ? nullptr : countBits(B, Id, X);
  case Intrinsic::is_fpclass:
    return classify(B, X, cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue());
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return strictExtreme(B, X, Call.getArgOperand(1), Id == Intrinsic::minimum);
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum:
    return B.CreateBinaryIntrinsic(Id == Intrinsic::minimumnum ? Intrinsic::minnum : Intrinsic::maxnum, X,
                                   Call.getArgOperand(1));
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return saturatingConversion(B, X, Call.getType(), Id == Intrinsic::fptosi_sat);
  case Intrinsic::ptrmask:
    return B.CreatePtrAdd(
        X, B.CreateNeg(B.CreateAnd(B.CreatePtrToInt(X, B.getInt64Ty()), B.CreateNot(Call.getArgOperand(1)))));
  case Intrinsic::canonicalize:
  case Intrinsic::expect:
    return X;
  default:
    return nullptr;
  }
}

void expandReduction(IntrinsicInst& Call) {
  const Intrinsic::ID Id = Call.getIntrinsicID();
  Builder B(&Call);
  Value* Vector = Call.getArgOperand(Call.arg_size() - 1);
  Value* Total = Call.arg_size() == 2 ? Call.getArgOperand(0) : nullptr;
  const unsigned Opcode = getArithmeticReductionInstruction(Id);
  for (const unsigned Lane : seq(cast<FixedVectorType>(Vector->getType())->getNumElements())) {
    Value* Next = B.CreateExtractElement(Vector, Lane);
    if (!Total)
      Total = Next;
    else if (Instruction::isBinaryOp(Opcode))
      Total = B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), Total, Next);
    else
      Total = B.CreateBinaryIntrinsic(Id == Intrinsic::vector_reduce_fmax   ? Intrinsic::maxnum
                                      : Id == Intrinsic::vector_reduce_fmin ? Intrinsic::minnum
                                                                            : getMinMaxReductionIntrinsicOp(Id),
                                      Total, Next);
  }
  replace(Call, Total);
}

/// LLVM makes no loop for pointers of two address spaces, so both go to space 0.
void expandMove(MemMoveInst& Move) {
  Builder B(&Move);
  Value* To = B.CreateAddrSpaceCast(Move.getRawDest(), B.getPtrTy());
  Value* From = B.CreateAddrSpaceCast(Move.getRawSource(), B.getPtrTy());
  auto* InOneSpace = cast<MemMoveInst>(
      B.CreateMemMove(To, Move.getDestAlign(), From, Move.getSourceAlign(), Move.getLength(), Move.isVolatile()));
  if (!expandMemMoveAsLoop(InOneSpace, TargetTransformInfo(Move.getDataLayout())))
    reportFatalInternalError("Reach cannot expand a memmove");
  InOneSpace->eraseFromParent();
}

/// A short copy of known length is one wide load and store, which `flatten` splits.
void expandMemoryOperation(MemIntrinsic& Call) {
  constexpr uint64_t MaxUnrolledBytes = 128;
  const std::optional<APInt> Length = Call.getLengthInBytes();
  auto* Copy = dyn_cast<MemTransferInst>(&Call);
  auto* Byte = Copy ? nullptr : dyn_cast<ConstantInt>(cast<MemSetInst>(Call).getValue());
  if (Length && Length->ule(MaxUnrolledBytes) && (Copy || Byte)) {
    Builder B(&Call);
    if (const unsigned Bits = 8 * Length->getZExtValue()) {
      Value* Contents = Copy ? static_cast<Value*>(B.CreateAlignedLoad(B.getIntNTy(Bits), Copy->getRawSource(),
                                                                       Copy->getSourceAlign().valueOrOne()))
                             : B.getInt(APInt::getSplat(Bits, Byte->getValue()));
      B.CreateAlignedStore(Contents, Call.getRawDest(), Call.getDestAlign().valueOrOne());
    }
  } else if (auto* Move = dyn_cast<MemMoveInst>(&Call)) {
    expandMove(*Move);
  } else if (Copy) {
    expandMemCpyAsLoop(cast<MemCpyInst>(Copy), TargetTransformInfo(Call.getDataLayout()));
  } else {
    expandMemSetAsLoop(cast<MemSetInst>(&Call));
  }
  Call.eraseFromParent();
}

void expandWideDivisions(Function& F) {
  for (BinaryOperator* I : collect<BinaryOperator>(F)) {
    if (!I->isIntDivRem() || bitsOf(I) <= 64)
      continue;
    if (I->getOpcode() == Instruction::UDiv || I->getOpcode() == Instruction::SDiv)
      expandDivision(I);
    else
      expandRemainder(I);
  }
}

/// Returns whether it changed anything; an expansion may use other intrinsics.
bool expandIntrinsics(Function& F) {
  bool Changed = false;
  for (IntrinsicInst* Call : collect<IntrinsicInst>(F)) {
    Builder B(Call);
    if (auto* Memory = dyn_cast<MemIntrinsic>(Call)) {
      expandMemoryOperation(*Memory);
    } else if (Call->isAssumeLikeIntrinsic() && Call->getType()->isVoidTy()) {
      Call->eraseFromParent();
    } else if (Value* Expanded = expandIntrinsic(B, *Call)) {
      replace(*Call, Expanded);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace

void expandLongMoves(Module& M) {
  constexpr uint64_t ShortestLoopInBackend = 128;
  for (Function* F : definitions(M)) {
    for (MemMoveInst* Move : collect<MemMoveInst>(*F)) {
      if (const std::optional<APInt> Length = Move->getLengthInBytes(); !Length || Length->uge(ShortestLoopInBackend))
        expandMemoryOperation(*Move);
    }
  }
}

void expandWideConversions(Module& M) {
  for (Function* F : definitions(M)) {
    for (CastInst* Cast : collect<CastInst>(*F)) {
      Builder B(Cast);
      Value* From = Cast->getOperand(0);
      Type* To = Cast->getType();
      if (To->isVectorTy())
        continue;
      if (isa<SIToFPInst, UIToFPInst>(Cast) && bitsOf(From) > 64)
        replace(*Cast, wideIntegerToFloat(B, From, To, isa<SIToFPInst>(Cast)));
      else if (isa<FPToSIInst, FPToUIInst>(Cast) && bitsOf(Cast) > 64)
        replace(*Cast, floatToWideInteger(B, From, To));
    }
  }
}

void expandOperations(Module& M) {
  for (Function* F : definitions(M)) {
    for (IntrinsicInst* Call : collect<IntrinsicInst>(*F)) {
      if (calleeName(*Call).starts_with("llvm.vector.reduce."))
        expandReduction(*Call);
    }
  }
  runPasses(M, "function(lower-constant-intrinsics,scalarize-masked-mem-intrin,scalarizer,lower-switch)");
  expandWideConversions(M);
  for (Function* F : definitions(M)) {
    do
      expandWideDivisions(*F);
    while (expandIntrinsics(*F));
  }
}

} // namespace reach
