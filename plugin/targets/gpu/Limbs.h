#pragma once

#include "support/IR.h"

namespace reach {

/// An integer of any width as 64-bit values, lowest first. The bits above its width are 0.
class Limbs {
public:
  Limbs(Builder& B, unsigned Bits, llvm::ArrayRef<llvm::Value*> Values);
  static Limbs constant(Builder& B, const llvm::APInt& Value);

  [[nodiscard]] unsigned bits() const { return Bits; }
  [[nodiscard]] llvm::ArrayRef<llvm::Value*> values() const { return Values; }
  [[nodiscard]] llvm::Value* low(bool IsSigned = false) const { return resize(64, IsSigned).Values.front(); }

  [[nodiscard]] Limbs resize(unsigned NewBits, bool IsSigned = false) const;
  [[nodiscard]] Limbs extract(unsigned First, unsigned Count) const;
  /// With `Part` at bit `First`, where this has zeroes.
  [[nodiscard]] Limbs insert(const Limbs& Part, unsigned First) const;

  /// Any binary operator on integers. Division is for up to 64 bits.
  [[nodiscard]] Limbs apply(llvm::Instruction::BinaryOps Operation, const Limbs& Other) const;
  [[nodiscard]] llvm::Value* compare(llvm::CmpInst::Predicate Predicate, const Limbs& Other) const;

private:
  using List = llvm::SmallVector<llvm::Value*, 2>;

  /// With copies of the sign above its width, to a whole number of limbs.
  [[nodiscard]] List signExtended() const;
  [[nodiscard]] List add(const List& Left, const List& Right, llvm::Value* Carry) const;
  [[nodiscard]] List multiply(const List& Other) const;
  [[nodiscard]] List shift(llvm::Instruction::BinaryOps Operation, llvm::Value* Count) const;

  Builder* B;
  unsigned Bits;
  List Values;
};

} // namespace reach
