#include "targets/gpu/Parts.h"

using namespace llvm;

namespace reach {

bool Splitter::isSimple(Type* T) const {
  return T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() || (KeepsHalves && T->is16bitFPTy()) ||
         (T->isIntegerTy() && is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth()));
}

unsigned Splitter::elementCount(Type* T) {
  if (auto* Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isArrayTy() ? T->getArrayNumElements() : T->getNumContainedTypes();
}

Type* Splitter::elementType(Type* T, unsigned Index) { return T->getContainedType(T->isStructTy() ? Index : 0); }

SmallVector<Type*> Splitter::partTypes(Type* T) const {
  if (T->isPointerTy() && T->getPointerAddressSpace() == 0)
    return {B.getPtrTy(GenericSpace)};
  if (isSimple(T))
    return {T};
  if (T->isIntegerTy() || T->isFloatingPointTy())
    return SmallVector<Type*>(divideCeil(T->getPrimitiveSizeInBits(), 64), B.getInt64Ty());
  SmallVector<Type*> Types;
  for (const unsigned Index : seq(elementCount(T)))
    append_range(Types, partTypes(elementType(T, Index)));
  return Types;
}

std::pair<unsigned, unsigned> Splitter::elementParts(Type* T, ArrayRef<unsigned> Indices) const {
  unsigned First = 0;
  for (const unsigned Index : Indices) {
    for (const unsigned Before : seq(Index))
      First += partTypes(elementType(T, Before)).size();
    T = elementType(T, Index);
  }
  return {First, partTypes(T).size()};
}

Limbs Splitter::toBits(ArrayRef<Value*> Value, Type* T) {
  const unsigned Bits = Layout.getTypeSizeInBits(T);
  if (isSimple(T))
    return {B, Bits, B.CreateZExt(B.CreateBitOrPointerCast(Value.front(), B.getIntNTy(Bits)), B.getInt64Ty())};
  if (!T->isVectorTy())
    return {B, Bits, Value};
  Limbs Whole(B, Bits, {});
  const size_t Count = Value.size() / elementCount(T);
  for (const unsigned Lane : seq(elementCount(T))) {
    const Limbs Element = toBits(Value.slice(Lane * Count, Count), T->getScalarType());
    Whole = Whole.insert(Element, Lane * Element.bits());
  }
  return Whole;
}

Parts Splitter::fromBits(const Limbs& Bits, Type* T) {
  if (T->isIntegerTy(1))
    return {B.CreateIsNotNull(Bits.low())};
  if (isSimple(T))
    return {B.CreateBitOrPointerCast(B.CreateTrunc(Bits.low(), B.getIntNTy(Bits.bits())), partTypes(T).front())};
  if (!T->isVectorTy())
    return Parts(Bits.values());
  Parts Lanes;
  const unsigned LaneBits = Bits.bits() / elementCount(T);
  for (const unsigned Lane : seq(elementCount(T)))
    append_range(Lanes, fromBits(Bits.extract(Lane * LaneBits, LaneBits), T->getScalarType()));
  return Lanes;
}

bool Splitter::hasAddressableElements(Type* T) const {
  return T->isAggregateType() || (T->isVectorTy() && Layout.typeSizeEqualsStoreSize(T->getScalarType()));
}

uint64_t Splitter::elementOffset(Type* T, unsigned Index) const {
  if (auto* Record = dyn_cast<StructType>(T))
    return Layout.getStructLayout(Record)->getElementOffset(Index);
  Type* Element = elementType(T, 0);
  return Index * (T->isVectorTy() ? Layout.getTypeStoreSize(Element) : Layout.getTypeAllocSize(Element));
}

void Splitter::forEachPiece(Type* T, function_ref<void(uint64_t, Type*)> Visit) const {
  const uint64_t Bytes = Layout.getTypeStoreSize(T);
  for (uint64_t Offset = 0; Offset < Bytes;) {
    const uint64_t Size = std::min<uint64_t>(bit_floor(Bytes - Offset), 8);
    Visit(Offset, B.getIntNTy(8 * Size));
    Offset += Size;
  }
}

Parts Splitter::load(Type* T, Value* Address, Align Alignment, bool IsVolatile) {
  const auto At = [&](uint64_t Offset, Type* Part) {
    return load(Part, B.CreatePtrAdd(Address, B.getInt64(Offset)), commonAlignment(Alignment, Offset), IsVolatile);
  };
  if (T->isPointerTy())
    return {
        B.CreateIntToPtr(B.CreateAlignedLoad(B.getInt64Ty(), Address, Alignment, IsVolatile), partTypes(T).front())};
  if (isSimple(T) && !T->isIntegerTy(1))
    return {B.CreateAlignedLoad(T, Address, Alignment, IsVolatile)};
  if (hasAddressableElements(T)) {
    Parts Elements;
    for (const unsigned Index : seq(elementCount(T)))
      append_range(Elements, At(elementOffset(T, Index), elementType(T, Index)));
    return Elements;
  }
  Limbs Whole(B, Layout.getTypeSizeInBits(T), {});
  forEachPiece(
      T, [&](uint64_t Offset, Type* Piece) { Whole = Whole.insert(toBits(At(Offset, Piece), Piece), 8 * Offset); });
  return fromBits(Whole, T);
}

void Splitter::store(ArrayRef<Value*> Value, Type* T, llvm::Value* Address, Align Alignment, bool IsVolatile) {
  const auto At = [&](uint64_t Offset, ArrayRef<llvm::Value*> Part, Type* PartType) {
    store(Part, PartType, B.CreatePtrAdd(Address, B.getInt64(Offset)), commonAlignment(Alignment, Offset), IsVolatile);
  };
  if (isSimple(T) && !T->isIntegerTy(1)) {
    B.CreateAlignedStore(T->isPointerTy() ? B.CreatePtrToInt(Value.front(), B.getInt64Ty()) : Value.front(), Address,
                         Alignment, IsVolatile);
  } else if (hasAddressableElements(T)) {
    for (const unsigned Index : seq(elementCount(T))) {
      const size_t Count = partTypes(elementType(T, Index)).size();
      At(elementOffset(T, Index), Value.take_front(Count), elementType(T, Index));
      Value = Value.drop_front(Count);
    }
  } else {
    const Limbs Whole = toBits(Value, T);
    forEachPiece(T, [&](uint64_t Offset, Type* Piece) {
      At(Offset, fromBits(Whole.extract(8 * Offset, Piece->getIntegerBitWidth()), Piece), Piece);
    });
  }
}

} // namespace reach
