// Sums and products of affine values are affine. Extensions, clamps, comparisons and divisions are too, unless the
// vector straddles the point at which they wrap or switch; the first and last lanes tell whether it does.
#include "vectorize/Lanes.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;

namespace reach {
namespace {

class AffineRules {
public:
  using Result = std::optional<Affine>;

  explicit AffineRules(Lanes& State) : State(State), B(State.B) {}

  Result find(Instruction& I, function_ref<Result(Value*)> RuleOf) {
    SmallVector<Affine> Operands;
    const auto* Call = dyn_cast<CallBase>(&I);
    for (Value* Each : Call ? Call->args() : I.operands()) {
      const Result Known = RuleOf(Each);
      if (!Known)
        return std::nullopt;
      Operands.push_back(*Known);
    }
    Result Found = apply(I, Operands);
    for (const Affine& Each : Found ? ArrayRef(Operands) : ArrayRef<Affine>())
      Found->Holds = State.both(Each.Holds, Found->Holds);
    return Found;
  }

private:
  static Constant* like(const Value* V, int64_t Number) {
    return ConstantInt::get(V->getType(), Number, /*IsSigned=*/true, /*ImplicitTrunc=*/true);
  }
  Affine always(Value* Base, Value* Stride) { return {Base, Stride, B.getTrue()}; }

  /// The last lane's value, which `Holds` says is reached without wrapping.
  Result last(const Affine& X, bool IsSigned) {
    const std::optional<int64_t> Stride = X.constantStride();
    if (Stride == 0)
      return always(X.Base, X.Stride);
    int64_t Span = 0;
    if (!Stride || !X.Base->getType()->isIntegerTy() || MulOverflow<int64_t>(*Stride, State.Options.Width - 1, Span) ||
        !isIntN(X.Base->getType()->getIntegerBitWidth(), Span))
      return std::nullopt;
    Value* End = B.CreateAdd(X.Base, like(X.Base, Span));
    return Affine{End, X.Stride,
                  B.CreateICmp(IsSigned ? ICmpInst::ICMP_SLT : ICmpInst::ICMP_ULT, Span > 0 ? X.Base : End,
                               Span > 0 ? End : X.Base)};
  }

  Result extend(const Affine& X, Type* To, bool IsSigned) {
    Value* Base = B.CreateIntCast(X.Base, To, IsSigned);
    Value* Stride = B.CreateSExt(X.Stride, To);
    if (X.constantStride() == 0)
      return always(Base, Stride);
    if (X.Base->getType()->getIntegerBitWidth() + Log2_32(State.Options.Width) >= To->getIntegerBitWidth())
      return std::nullopt;
    Value* End = B.CreateAdd(Base, B.CreateMul(Stride, like(Stride, State.Options.Width - 1)));
    return Affine{Base, Stride,
                  B.CreateICmpEQ(End, B.CreateIntCast(B.CreateTrunc(End, X.Base->getType()), To, IsSigned))};
  }

  Result multiply(const Affine& X, const Affine& Y) {
    if (Y.constantStride() == 0)
      return always(B.CreateMul(X.Base, Y.Base), X.constantStride() == 0 ? X.Stride : B.CreateMul(X.Stride, Y.Base));
    return X.constantStride() == 0 ? multiply(Y, X) : std::nullopt;
  }

  Result divide(const Affine& X, Value* Divisor, bool IsRemainder, bool IsSigned) {
    const Result End = last(X, IsSigned);
    if (!End || X.constantStride() < 0)
      return std::nullopt;
    Value* Holds = End->Holds;
    if (IsSigned)
      Holds = State.both(Holds, B.CreateIsNotNeg(B.CreateOr(X.Base, Divisor)));
    Value* Zero = like(X.Base, 0);
    const uint64_t Stride = *X.constantStride();
    const uint64_t Span = Stride * (State.Options.Width - 1);
    Value* Remainder = B.CreateURem(X.Base, Divisor);
    Value* Base = IsRemainder ? Remainder : B.CreateUDiv(X.Base, Divisor);
    if (const auto* Known = dyn_cast<ConstantInt>(Divisor)) {
      if (Known->isZero())
        return std::nullopt;
      if (Stride % Known->getZExtValue() == 0)
        return Affine{Base, IsRemainder ? Zero : B.CreateUDiv(X.Stride, Divisor), Holds};
      if (Known->getZExtValue() <= Span)
        return std::nullopt;
    }
    return Affine{
        Base, IsRemainder ? X.Stride : Zero,
        State.both(Holds, B.CreateICmpUGT(B.CreateSub(Divisor, Remainder), like(X.Base, static_cast<int64_t>(Span))))};
  }

  Result shiftRight(const Affine& X, const APInt& Amount, bool IsSigned) {
    const unsigned Bits = X.Base->getType()->getIntegerBitWidth();
    if (Amount.uge(Bits - 1))
      return std::nullopt;
    // With a signed shift of a shift left, LLVM writes the sign extension of a truncation.
    const Result End = last(X, IsSigned);
    if (End && IsSigned &&
        static_cast<unsigned>(countr_zero(static_cast<uint64_t>(*X.constantStride()))) >= Amount.getZExtValue())
      return Affine{B.CreateAShr(X.Base, Amount), B.CreateAShr(X.Stride, Amount), End->Holds};
    return divide(X, B.getInt(APInt::getOneBitSet(Bits, Amount.getZExtValue())), /*IsRemainder=*/false, IsSigned);
  }

  Result keepBits(const Affine& X, const APInt& Kept) {
    if (!Kept.isShiftedMask())
      return std::nullopt;
    const auto Below = [&](const Affine& Of, unsigned Bit) -> Result {
      return Bit == Kept.getBitWidth()
                 ? always(Of.Base, Of.Stride)
                 : divide(Of, B.getInt(APInt::getOneBitSet(Kept.getBitWidth(), Bit)), true, false);
    };
    const Result All = Below(X, Kept.getActiveBits());
    const Result Dropped = Kept.isMask() ? always(like(X.Base, 0), like(X.Base, 0)) : Below(X, Kept.countr_zero());
    if (!All || !Dropped)
      return std::nullopt;
    return Affine{B.CreateAnd(X.Base, Kept), B.CreateSub(All->Stride, Dropped->Stride),
                  State.both(All->Holds, Dropped->Holds)};
  }

  Result compare(CmpInst::Predicate Relation, const Affine& X, const Affine& Y) {
    const bool IsEquality = ICmpInst::isEquality(Relation);
    const bool IsSigned = IsEquality || ICmpInst::isSigned(Relation);
    const Result EndOfX = last(X, IsSigned);
    const Result EndOfY = last(Y, IsSigned);
    if (!EndOfX || !EndOfY)
      return std::nullopt;
    Value* Holds = State.both(EndOfX->Holds, EndOfY->Holds);
    for (const CmpInst::Predicate Each : IsEquality
                                             ? SmallVector<CmpInst::Predicate>{ICmpInst::ICMP_SLT, ICmpInst::ICMP_SGT}
                                             : SmallVector<CmpInst::Predicate>{Relation})
      Holds = State.both(
          Holds, B.CreateICmpEQ(B.CreateICmp(Each, X.Base, Y.Base), B.CreateICmp(Each, EndOfX->Base, EndOfY->Base)));
    return Affine{B.CreateICmp(Relation, X.Base, Y.Base), B.getFalse(), Holds};
  }

  /// Where only one side moves, the other is a clamp, and is expected to be idle.
  Result select(const Result& Condition, const Affine& X, const Affine& Y) {
    if (!Condition || Condition->constantStride() != 0)
      return std::nullopt;
    if (X.Stride == Y.Stride)
      return Affine{B.CreateSelect(Condition->Base, X.Base, Y.Base), X.Stride, Condition->Holds};
    const bool IsFirst = Y.constantStride() == 0;
    if (!IsFirst && X.constantStride() != 0)
      return std::nullopt;
    const Affine& Moving = IsFirst ? X : Y;
    return Affine{Moving.Base, Moving.Stride,
                  State.both(Condition->Holds, IsFirst ? Condition->Base : B.CreateNot(Condition->Base))};
  }

  Result offset(GetElementPtrInst& Step, ArrayRef<Affine> Operands) {
    Affine Address = always(Operands.front().Base, Operands.front().Stride);
    auto Index = gep_type_begin(Step);
    for (const Affine& Each : Operands.drop_front()) {
      if (Each.constantStride() != 0) {
        if (!Each.Base->getType()->isIntegerTy(64))
          return std::nullopt;
        Address.Stride =
            B.CreateAdd(Address.Stride,
                        B.CreateMul(Each.Stride, B.getInt64(Index.getSequentialElementStride(Step.getDataLayout()))));
      }
      ++Index;
    }
    Address.Base = B.CreateGEP(Step.getSourceElementType(), Address.Base,
                               map_to_vector(Operands.drop_front(), [](const Affine& Each) { return Each.Base; }));
    return Address;
  }

  Result applyBinary(Instruction& I, const Affine& X, const Affine& Y) {
    const auto* Known = dyn_cast<ConstantInt>(Y.Base);
    const APInt* Fixed = Known && Y.constantStride() == 0 ? &Known->getValue() : nullptr;
    switch (I.getOpcode()) {
    case Instruction::Or:
      if (!cast<PossiblyDisjointInst>(I).isDisjoint())
        return std::nullopt;
      [[fallthrough]];
    case Instruction::Add:
      return always(B.CreateAdd(X.Base, Y.Base), B.CreateAdd(X.Stride, Y.Stride));
    case Instruction::Sub:
      return always(B.CreateSub(X.Base, Y.Base), B.CreateSub(X.Stride, Y.Stride));
    case Instruction::Mul:
      return multiply(X, Y);
    case Instruction::Xor:
      return Fixed && Fixed->isAllOnes() ? Result(always(B.CreateNot(X.Base), B.CreateNeg(X.Stride))) : std::nullopt;
    case Instruction::Shl:
      return State.Shapes.varies(I.getOperand(1))
                 ? std::nullopt
                 : Result(always(B.CreateShl(X.Base, Y.Base), B.CreateShl(X.Stride, Y.Base)));
    case Instruction::LShr:
    case Instruction::AShr:
      return Fixed ? shiftRight(X, *Fixed, I.getOpcode() == Instruction::AShr) : std::nullopt;
    case Instruction::And:
      return Fixed ? keepBits(X, *Fixed) : std::nullopt;
    default:
      if (!I.isIntDivRem() || State.Shapes.varies(I.getOperand(1)))
        return std::nullopt;
      return divide(X, Y.Base, is_contained({Instruction::URem, Instruction::SRem}, I.getOpcode()),
                    is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode()));
    }
  }

  Result apply(Instruction& I, ArrayRef<Affine> Operands) {
    if (auto* Step = dyn_cast<GetElementPtrInst>(&I))
      return offset(*Step, Operands);
    if (!I.getType()->isIntOrPtrTy() || I.mayReadOrWriteMemory())
      return std::nullopt;
    const bool IsStill = all_of(Operands, [](const Affine& Each) { return Each.constantStride() == 0; });
    if (IsStill && !I.isShift() && !I.isIntDivRem() &&
        isa<BinaryOperator, CastInst, CmpInst, SelectInst, MinMaxIntrinsic>(I) && !isa<PossiblyDisjointInst>(I)) {
      Instruction* Once = I.clone();
      for (const auto [Index, Each] : enumerate(Operands))
        Once->setOperand(Index, Each.Base);
      Once->dropPoisonGeneratingAnnotations();
      Once->dropUBImplyingAttrsAndMetadata();
      return always(B.Insert(Once), ConstantInt::get(I.getType()->isPointerTy() ? B.getInt64Ty() : I.getType(), 0));
    }
    if (isa<BinaryOperator>(I))
      return applyBinary(I, Operands[0], Operands[1]);
    if (isa<ZExtInst, SExtInst>(I))
      return extend(Operands[0], I.getType(), isa<SExtInst>(I));
    if (isa<TruncInst>(I))
      return always(B.CreateTrunc(Operands[0].Base, I.getType()), B.CreateTrunc(Operands[0].Stride, I.getType()));
    if (isa<FreezeInst>(I))
      return always(B.CreateFreeze(Operands[0].Base), Operands[0].Stride);
    if (const auto* Comparison = dyn_cast<ICmpInst>(&I))
      return compare(Comparison->getPredicate(), Operands[0], Operands[1]);
    if (const auto* Call = dyn_cast<IntrinsicInst>(&I);
        Call && is_contained({Intrinsic::usub_sat, Intrinsic::abs}, Call->getIntrinsicID())) {
      // These are a clamp and a mirror at 0, and are expected to be idle too.
      const bool IsMirror = Call->getIntrinsicID() == Intrinsic::abs;
      const Affine Zero = always(like(&I, 0), like(&I, 0));
      const Affine& Floor = IsMirror ? Zero : Operands[1];
      const Result IsAbove = compare(IsMirror ? ICmpInst::ICMP_SGE : ICmpInst::ICMP_UGE, Operands[0], Floor);
      if (!IsAbove)
        return std::nullopt;
      return Affine{B.CreateSub(Operands[0].Base, Floor.Base), B.CreateSub(Operands[0].Stride, Floor.Stride),
                    State.both(IsAbove->Holds, IsAbove->Base)};
    }
    if (const auto* Bound = dyn_cast<MinMaxIntrinsic>(&I))
      return select(compare(Operands[1].constantStride() == 0 ? CmpInst::getNonStrictPredicate(Bound->getPredicate())
                                                              : Bound->getPredicate(),
                            Operands[0], Operands[1]),
                    Operands[0], Operands[1]);
    return isa<SelectInst>(I) ? select(always(Operands[0].Base, Operands[0].Stride), Operands[1], Operands[2])
                              : std::nullopt;
  }

  Lanes& State;
  Builder& B;
};

} // namespace

std::optional<Affine> findAffine(Lanes& State, Instruction& I, function_ref<std::optional<Affine>(Value*)> RuleOf) {
  return AffineRules(State).find(I, RuleOf);
}

} // namespace reach
