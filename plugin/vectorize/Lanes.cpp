#include "vectorize/Lanes.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace reach {
namespace {

bool isTrue(const Value* Condition) { return isa<ConstantInt>(Condition) && cast<ConstantInt>(Condition)->isOne(); }

} // namespace

std::optional<int64_t> Affine::constantStride() const {
  const auto* Known = dyn_cast<ConstantInt>(Stride);
  return Known ? Known->getValue().trySExtValue() : std::nullopt;
}

Type* Lanes::widen(Type* T) const {
  if (T->isStructTy())
    return StructType::get(T->getContext(), map_to_vector(T->subtypes(), [&](Type* Each) { return widen(Each); }));
  return T->isVoidTy() ? T : FixedVectorType::get(T, Options.Width);
}

std::optional<Affine> Lanes::affine(Value* Old) {
  if (!Old->getType()->isIntOrPtrTy())
    return std::nullopt;
  if (!Shapes.varies(Old))
    return Affine{scalar(Old), ConstantInt::get(Old->getType()->isPointerTy() ? B.getInt64Ty() : Old->getType(), 0),
                  B.getTrue()};
  const auto Found = Affines.find(Old);
  if (Found == Affines.end())
    return std::nullopt;
  return Affine{Found->second.Base, Found->second.Stride, Assumed.contains(Old) ? B.getTrue() : Found->second.Holds};
}

void Lanes::assume(Value* Old) { Assumed.insert(Old); }

Value* Lanes::expand(const Affine& Value) {
  if (Value.constantStride() == 0)
    return splat(Value.Base);
  Type* Number = Value.Stride->getType();
  const auto Counts = map_to_vector(
      seq(Options.Width), [&](unsigned Lane) { return ConstantInt::get(Number, Lane, false, /*ImplicitTrunc=*/true); });
  llvm::Value* Offsets = B.CreateMul(ConstantVector::get(Counts), splat(Value.Stride));
  return Value.Base->getType()->isPointerTy() ? B.CreatePtrAdd(Value.Base, Offsets)
                                              : B.CreateAdd(splat(Value.Base), Offsets);
}

void Lanes::setVector(Value* Old, Value* New) { Vectors[Old] = New; }

Value* Lanes::vector(Value* Old) {
  if (!Shapes.varies(Old))
    return splat(scalar(Old));
  if (Value* Known = Vectors.lookup(Old))
    return Known;
  const Affine Rule = *affine(Old);
  Value* New = nullptr;
  if (isTrue(Rule.Holds)) {
    New = expand(Rule);
  } else if (auto* Counter = dyn_cast<PHINode>(Old)) {
    // Every lane has moved as far as the first.
    Value* First = Counter->getIncomingValueForBlock(Shapes.Loops.getLoopFor(Counter->getParent())->getLoopPreheader());
    New = Old->getType()->isPointerTy()
              ? B.CreatePtrAdd(vector(First), B.CreatePtrDiff(B.getInt8Ty(), Rule.Base, affine(First)->Base))
              : B.CreateAdd(vector(First), splat(B.CreateSub(Rule.Base, affine(First)->Base)));
  } else if (auto& I = *cast<Instruction>(Old); I.isIntDivRem() && !isa<Constant>(I.getOperand(1))) {
    New = choose(Rule.Holds, [&] { return expand(Rule); }, [&] { return widenOperation(*this, I); });
  } else {
    New = widenOperation(*this, I);
  }
  setVector(Old, New);
  return New;
}

Value* Lanes::permute(Value* Vector, Value* Sources) {
  // Backends know this pattern.
  Value* Moved = PoisonValue::get(Vector->getType());
  for (const unsigned Lane : seq(cast<FixedVectorType>(Vector->getType())->getNumElements()))
    Moved = B.CreateInsertElement(Moved, B.CreateExtractElement(Vector, B.CreateExtractElement(Sources, Lane)), Lane);
  return Moved;
}

Value* Lanes::isFull() {
  return Mask ? B.CreateICmpEQ(bits(Mask), Constant::getAllOnesValue(B.getIntNTy(Options.Width))) : B.getTrue();
}

Value* Lanes::both(Value* First, Value* Second) {
  if (isTrue(First) || First == Second)
    return Second;
  return isTrue(Second) ? First : B.CreateAnd(First, Second);
}

Value* Lanes::inScope(Emitter Emit) {
  const size_t KnownVectors = Vectors.size();
  const size_t KnownAssumptions = Assumed.size();
  Value* const Outer = Mask;
  Value* Result = Emit();
  Mask = Outer;
  while (Vectors.size() > KnownVectors)
    Vectors.pop_back();
  while (Assumed.size() > KnownAssumptions)
    Assumed.pop_back();
  return Result;
}

Value* Lanes::choose(Value* Condition, Emitter Then, Emitter Else, bool IsLikely) {
  if (isa<ConstantInt>(Condition))
    return inScope(isTrue(Condition) ? Then : Else);
  const std::array Starts{createBlock(), createBlock()};
  BasicBlock* After = createBlock();
  // It may be computed from a lane that is not active.
  B.CreateCondBr(B.CreateFreeze(Condition), Starts[0], Starts[1],
                 IsLikely ? MDBuilder(B.getContext()).createLikelyBranchWeights() : nullptr);
  SmallVector<std::pair<Value*, BasicBlock*>, 2> Results;
  for (const auto [Start, Emit] : zip(Starts, std::array{Then, Else})) {
    B.SetInsertPoint(Start);
    Value* Result = inScope(Emit);
    Results.emplace_back(Result, B.GetInsertBlock());
    B.CreateBr(After);
  }
  B.SetInsertPoint(After);
  if (!Results.front().first || Results.front().first->getType()->isVoidTy())
    return nullptr;
  PHINode* Either = B.CreatePHI(Results.front().first->getType(), 2);
  for (const auto& [Result, From] : Results)
    Either->addIncoming(Result, From);
  return Either;
}

Value* Lanes::forEachLane(Type* Result, ArrayRef<Value*> Operands, function_ref<Value*(ArrayRef<Value*>)> Emit) {
  if (Options.IsForThread && !Mask && !Result->isStructTy()) {
    Value* All = Result->isVoidTy() ? nullptr : PoisonValue::get(widen(Result));
    for (const unsigned Lane : seq(Options.Width)) {
      Value* One = Emit(map_to_vector(Operands, [&](Value* Each) {
        return Each->getType()->isVectorTy() ? B.CreateExtractElement(Each, Lane) : Each;
      }));
      All = All ? B.CreateInsertElement(All, One, Lane) : nullptr;
    }
    return All;
  }
  // The bits of a mask have no addresses.
  const auto InMemory = [&](Type* T) { return T->isIntegerTy(1) ? B.getInt8Ty() : T; };
  const auto CreateArray = [&](Type* Element) { return createAlloca(Into, widen(InMemory(Element)), Align(64)); };
  const auto Arrays = map_to_vector(Operands, [&](Value* Each) -> Value* {
    if (!Each->getType()->isVectorTy())
      return nullptr;
    AllocaInst* Array = CreateArray(Each->getType()->getScalarType());
    B.CreateAlignedStore(B.CreateZExtOrBitCast(Each, Array->getAllocatedType()), Array, Array->getAlign());
    return Array;
  });
  const SmallVector<Type*> Parts = Result->isVoidTy()
                                       ? SmallVector<Type*>()
                                       : to_vector(Result->isStructTy() ? Result->subtypes() : ArrayRef(Result));
  const auto Outputs = map_to_vector(Parts, CreateArray);

  Value* Active = Mask ? bits(Mask) : Constant::getAllOnesValue(B.getIntNTy(Options.Width));
  BasicBlock* Before = B.GetInsertBlock();
  BasicBlock* Body = createBlock();
  B.CreateBr(Body);
  B.SetInsertPoint(Body);
  PHINode* Left = B.CreatePHI(Active->getType(), 2);
  Value* Lane = B.CreateZExt(B.CreateBinaryIntrinsic(Intrinsic::cttz, Left, B.getTrue()), B.getInt64Ty());
  SmallVector<Value*> Elements;
  for (const auto [Operand, Array] : zip(Operands, Arrays)) {
    Type* Element = Operand->getType()->getScalarType();
    Elements.push_back(Array
                           ? B.CreateTruncOrBitCast(
                                 B.CreateLoad(InMemory(Element), B.CreateGEP(InMemory(Element), Array, Lane)), Element)
                           : Operand);
  }
  Value* One = Emit(Elements);
  for (const auto [Index, Part] : enumerate(Parts))
    B.CreateStore(B.CreateZExtOrBitCast(Result->isStructTy() ? B.CreateExtractValue(One, Index) : One, InMemory(Part)),
                  B.CreateGEP(InMemory(Part), Outputs[Index], Lane));
  Value* Rest = B.CreateAnd(Left, B.CreateSub(Left, ConstantInt::get(Left->getType(), 1)));
  Left->addIncoming(Active, Before);
  Left->addIncoming(Rest, B.GetInsertBlock());
  BasicBlock* After = createBlock();
  B.CreateCondBr(B.CreateIsNull(Rest), After, Body);
  B.SetInsertPoint(After);

  Value* All = Result->isStructTy() ? PoisonValue::get(widen(Result)) : nullptr;
  for (const auto [Index, Part] : enumerate(Parts)) {
    Value* Vector = B.CreateTruncOrBitCast(
        B.CreateAlignedLoad(Outputs[Index]->getAllocatedType(), Outputs[Index], Outputs[Index]->getAlign()),
        widen(Part));
    All = Result->isStructTy() ? B.CreateInsertValue(All, Vector, Index) : Vector;
  }
  return All;
}

} // namespace reach
