#pragma once

#include "targets/gpu/Limbs.h"

namespace reach {

/// The simple scalars that stand for one value.
using Parts = llvm::SmallVector<llvm::Value*, 2>;

/// Knows how each type is split: a vector or aggregate into its elements, and an integer of an odd or great width, or a
/// float of a kind that is computed in software, into limbs.
class Splitter {
public:
  Splitter(Builder& B, const llvm::DataLayout& Layout, unsigned GenericSpace, bool KeepsHalves)
      : B(B), Layout(Layout), GenericSpace(GenericSpace), KeepsHalves(KeepsHalves) {}

  [[nodiscard]] bool isSimple(llvm::Type* T) const;
  [[nodiscard]] llvm::SmallVector<llvm::Type*> partTypes(llvm::Type* T) const;

  /// 0 for a scalar.
  static unsigned elementCount(llvm::Type* T);
  static llvm::Type* elementType(llvm::Type* T, unsigned Index);
  /// The first part of an element, and how many it has.
  [[nodiscard]] std::pair<unsigned, unsigned> elementParts(llvm::Type* T, llvm::ArrayRef<unsigned> Indices) const;

  /// For anything but an aggregate.
  Limbs toBits(llvm::ArrayRef<llvm::Value*> Value, llvm::Type* T);
  Parts fromBits(const Limbs& Bits, llvm::Type* T);

  Parts load(llvm::Type* T, llvm::Value* Address, llvm::Align Alignment, bool IsVolatile);
  void store(llvm::ArrayRef<llvm::Value*> Value, llvm::Type* T, llvm::Value* Address, llvm::Align Alignment,
             bool IsVolatile);

private:
  /// Whether its elements can be loaded and stored one by one.
  [[nodiscard]] bool hasAddressableElements(llvm::Type* T) const;
  [[nodiscard]] uint64_t elementOffset(llvm::Type* T, unsigned Index) const;
  void forEachPiece(llvm::Type* T, llvm::function_ref<void(uint64_t Offset, llvm::Type* Piece)> Visit) const;

  Builder& B;
  const llvm::DataLayout& Layout;
  unsigned GenericSpace;
  bool KeepsHalves;
};

} // namespace reach
