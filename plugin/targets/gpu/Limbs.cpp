#include "targets/gpu/Limbs.h"

using namespace llvm;

namespace reach {
namespace {

constexpr unsigned LimbBits = 64;

Value* highProduct(Builder& B, Value* X, Value* Y) {
  const auto Low = [&](Value* V) { return B.CreateAnd(V, 0xFFFFFFFF); };
  const auto High = [&](Value* V) { return B.CreateLShr(V, 32); };
  Value* First = B.CreateAdd(B.CreateMul(High(X), Low(Y)), High(B.CreateMul(Low(X), Low(Y))));
  Value* Second = B.CreateAdd(B.CreateMul(Low(X), High(Y)), Low(First));
  return B.CreateAdd(B.CreateAdd(B.CreateMul(High(X), High(Y)), High(First)), High(Second));
}

} // namespace

Limbs::Limbs(Builder& B, unsigned Bits, ArrayRef<Value*> Values) : B(&B), Bits(Bits), Values(Values) {
  this->Values.resize(divideCeil(Bits, LimbBits), B.getInt64(0));
  if (const unsigned Used = Bits % LimbBits)
    this->Values.back() = B.CreateAnd(this->Values.back(), maskTrailingOnes<uint64_t>(Used));
}

Limbs Limbs::constant(Builder& B, const APInt& Number) {
  const ArrayRef Words(Number.getRawData(), Number.getNumWords());
  return {B, Number.getBitWidth(), map_to_vector(Words, [&](uint64_t Word) -> Value* { return B.getInt64(Word); })};
}

Limbs::List Limbs::signExtended() const {
  List Extended = Values;
  if (const unsigned Unused = (LimbBits - (Bits % LimbBits)) % LimbBits)
    Extended.back() = B->CreateAShr(B->CreateShl(Extended.back(), Unused), Unused);
  return Extended;
}

Limbs Limbs::resize(unsigned NewBits, bool IsSigned) const {
  if (!IsSigned || NewBits <= Bits)
    return {*B, NewBits, Values};
  List Extended = signExtended();
  Extended.resize(divideCeil(NewBits, LimbBits), B->CreateAShr(Extended.back(), LimbBits - 1));
  return {*B, NewBits, Extended};
}

Limbs Limbs::extract(unsigned First, unsigned Count) const {
  return {*B, Count, shift(Instruction::LShr, B->getInt64(First))};
}

Limbs Limbs::insert(const Limbs& Part, unsigned First) const {
  return apply(Instruction::Or, {*B, Bits, Part.resize(Bits).shift(Instruction::Shl, B->getInt64(First))});
}

Limbs::List Limbs::add(const List& Left, const List& Right, Value* Carry) const {
  List Sum;
  for (const auto [X, Y] : zip(Left, Right)) {
    Value* Partial = B->CreateAdd(X, Y);
    Sum.push_back(B->CreateAdd(Partial, B->CreateZExt(Carry, B->getInt64Ty())));
    Carry = B->CreateOr(B->CreateICmpULT(Partial, X), B->CreateICmpULT(Sum.back(), Partial));
  }
  return Sum;
}

Limbs::List Limbs::multiply(const List& Other) const {
  const size_t Count = Values.size();
  List Product(Count, B->getInt64(0));
  for (const size_t Row : seq(Count)) {
    List Lows(Count, B->getInt64(0));
    List Highs = Lows;
    for (const size_t Column : seq(Row, Count)) {
      Lows[Column] = B->CreateMul(Values[Row], Other[Column - Row]);
      if (Column + 1 < Count)
        Highs[Column + 1] = highProduct(*B, Values[Row], Other[Column - Row]);
    }
    Product = add(add(Product, Lows, B->getFalse()), Highs, B->getFalse());
  }
  return Product;
}

Limbs::List Limbs::shift(Instruction::BinaryOps Operation, Value* Count) const {
  // A left shift is a right shift of the limbs in reverse, with the bits going the other way.
  const bool IsLeft = Operation == Instruction::Shl;
  List Shifted = Operation == Instruction::AShr ? signExtended() : Values;
  Value* Fill = Operation == Instruction::AShr ? B->CreateAShr(Shifted.back(), LimbBits - 1) : B->getInt64(0);
  if (IsLeft)
    std::ranges::reverse(Shifted);
  const auto At = [&](size_t Index) { return Index < Shifted.size() ? Shifted[Index] : Fill; };

  for (size_t Step = 1; Step < Shifted.size(); Step *= 2) {
    Value* Moves = B->CreateIsNotNull(B->CreateAnd(Count, Step * LimbBits));
    for (const size_t Index : seq(Shifted.size())) {
      const auto* Known = dyn_cast<Constant>(Moves);
      Shifted[Index] =
          Known ? At(Index + (Known->isOneValue() ? Step : 0)) : B->CreateSelect(Moves, At(Index + Step), At(Index));
    }
  }
  Value* Within = B->CreateAnd(Count, LimbBits - 1);
  const auto Along = IsLeft ? Instruction::Shl : Instruction::LShr;
  const auto Against = IsLeft ? Instruction::LShr : Instruction::Shl;
  for (const size_t Index : seq(Within != B->getInt64(0) ? Shifted.size() : 0)) {
    Value* Entering = B->CreateBinOp(Against, B->CreateBinOp(Against, At(Index + 1), B->getInt64(1)),
                                     B->CreateXor(Within, LimbBits - 1));
    Shifted[Index] = B->CreateOr(B->CreateBinOp(Along, Shifted[Index], Within), Entering);
  }
  if (IsLeft)
    std::ranges::reverse(Shifted);
  return Shifted;
}

Limbs Limbs::apply(Instruction::BinaryOps Operation, const Limbs& Other) const {
  const auto Each = [&](const List& Left, const List& Right) {
    return map_to_vector<2>(zip(Left, Right),
                            [&](auto Pair) { return B->CreateBinOp(Operation, std::get<0>(Pair), std::get<1>(Pair)); });
  };
  switch (Operation) {
  case Instruction::Add:
    return {*B, Bits, add(Values, Other.Values, B->getFalse())};
  case Instruction::Sub:
    return {*B, Bits,
            add(Values, map_to_vector<2>(Other.Values, [&](Value* Limb) { return B->CreateNot(Limb); }), B->getTrue())};
  case Instruction::Mul:
    return {*B, Bits, multiply(Other.Values)};
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return {*B, Bits, shift(Operation, Other.Values.front())};
  case Instruction::SDiv:
  case Instruction::SRem:
    return {*B, Bits, Each(signExtended(), Other.signExtended())};
  default:
    return {*B, Bits, Each(Values, Other.Values)};
  }
}

Value* Limbs::compare(CmpInst::Predicate Predicate, const Limbs& Other) const {
  const bool IsSigned = CmpInst::isSigned(Predicate);
  const List Left = IsSigned ? signExtended() : Values;
  const List Right = IsSigned ? Other.signExtended() : Other.Values;
  // The highest limbs that differ decide.
  Value* Result = nullptr;
  for (const size_t Index : seq(Left.size())) {
    Value* Own = B->CreateICmp(Index + 1 == Left.size() ? Predicate : ICmpInst::getUnsignedPredicate(Predicate),
                               Left[Index], Right[Index]);
    Result = Result ? B->CreateSelect(B->CreateICmpEQ(Left[Index], Right[Index]), Result, Own) : Own;
  }
  return Result;
}

} // namespace reach
