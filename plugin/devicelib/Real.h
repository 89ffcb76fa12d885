// Binary floating point of any format, taken apart.
#pragma once

#include "Support.h"

namespace reach {

struct RealFormat {
  int ExponentBits;
  int Digits; ///< Of the significand, with its leading bit.

  [[nodiscard]] constexpr int bias() const { return (1 << (ExponentBits - 1)) - 1; }
  [[nodiscard]] constexpr int topExponent() const { return (1 << ExponentBits) - 1; }
  /// x87's format alone stores its leading bit.
  [[nodiscard]] constexpr int storedDigits() const { return Digits == 64 ? Digits : Digits - 1; }
};

constexpr RealFormat Extended{15, 64};
template <class T>
constexpr RealFormat FormatOf = sizeof(T) == 4   ? RealFormat{8, 24}
                                : sizeof(T) == 8 ? RealFormat{11, 53}
                                                 : Extended;

enum class RealKind : uint8_t { Zero, Finite, Infinite, NotANumber };

/// If it is finite, its magnitude is 1.xxx times 2^Exponent, where the significand's top bit is the 1.
struct Real {
  RealKind Kind = RealKind::Zero;
  bool IsNegative = false;
  int Exponent = 0;
  uint64_t Significand = 0;
  uint64_t Excess = 0; ///< The bits below those. The lowest is set if any that was dropped is.
};

/// `Magnitude` times 2^Scale.
inline Real makeReal(bool IsNegative, Uint128 Magnitude, int Scale) {
  if (Magnitude == 0)
    return {RealKind::Zero, IsNegative};
  const int Zeroes = __builtin_clzg(Magnitude);
  Magnitude <<= Zeroes;
  return {RealKind::Finite, IsNegative, Scale + 127 - Zeroes, static_cast<uint64_t>(Magnitude >> 64U),
          static_cast<uint64_t>(Magnitude)};
}

inline Real unpack(Uint128 Bits, RealFormat Format) {
  const uint64_t Leading = uint64_t{1} << (Format.Digits - 1);
  const uint64_t Fraction = static_cast<uint64_t>(Bits) & (Leading - 1);
  const auto Above = static_cast<int>(Bits >> Format.storedDigits());
  const int Biased = Above & Format.topExponent();
  const bool IsNegative = ((Above >> Format.ExponentBits) & 1) != 0;
  if (Biased == Format.topExponent())
    return {Fraction == 0 ? RealKind::Infinite : RealKind::NotANumber, IsNegative};
  if (Biased != 0)
    return {RealKind::Finite, IsNegative, Biased - Format.bias(), (Leading | Fraction) << (64 - Format.Digits)};
  return makeReal(IsNegative, Fraction, 2 - Format.bias() - Format.Digits);
}

template <class Wide>
Wide shiftRightSticky(Wide Value, int Count) {
  if (Count >= static_cast<int>(8 * sizeof(Wide)))
    return Value != 0 ? 1 : 0;
  const Wide Kept = Value >> Count;
  return Kept | ((Kept << Count) != Value ? 1 : 0);
}

/// Rounds to the nearest, and to even on a tie.
inline Uint128 pack(Real X, RealFormat Format) {
  const uint64_t Leading = uint64_t{1} << (Format.Digits - 1);
  int Biased = X.Kind == RealKind::Zero ? 0 : Format.topExponent();
  uint64_t Digits = X.Kind == RealKind::Zero ? 0 : Leading | (X.Kind == RealKind::NotANumber ? Leading / 2 : 0);
  if (X.Kind == RealKind::Finite) {
    const int Exponent = X.Exponent + Format.bias();
    const int Lost = Exponent < 1 ? 1 - Exponent : 0;
    const Uint128 Guarded = shiftRightSticky((Uint128{X.Significand} << 64U) | X.Excess, 126 - Format.Digits + Lost);
    const Uint128 Rounded = (Guarded + 1 + ((Guarded >> 2U) & 1U)) >> 2U;
    const int Carry = (Rounded >> Format.Digits) != 0 ? 1 : 0;
    if (Exponent + Carry < Format.topExponent()) {
      Digits = Carry != 0 ? Leading : static_cast<uint64_t>(Rounded);
      Biased = Digits < Leading ? 0 : Exponent + Lost + Carry;
    }
  }
  const int Above = Biased | (X.IsNegative ? 1 << Format.ExponentBits : 0);
  return (static_cast<Uint128>(Above) << Format.storedDigits()) | (Format.Digits == 64 ? Digits : Digits & ~Leading);
}

template <class T>
constexpr size_t ValueBytes = sizeof(T) > 8 ? 10 : sizeof(T);

template <class T>
Real unpack(T X) {
  Uint128 Bits = 0;
  __builtin_memcpy(&Bits, &X, ValueBytes<T>);
  return unpack(Bits, FormatOf<T>);
}

template <class T>
T pack(Real X) {
  const Uint128 Bits = pack(X, FormatOf<T>);
  T Result = 0;
  __builtin_memcpy(&Result, &Bits, ValueBytes<T>);
  return Result;
}

/// The sum of two that are not NaN, each with up to 128 bits. `Wide` needs three bits more than they have.
template <class Wide>
Real add(Real X, Real Y) {
  if (X.Kind == RealKind::Infinite && Y.Kind == RealKind::Infinite && X.IsNegative != Y.IsNegative)
    return {RealKind::NotANumber, true};
  if (X.Kind == RealKind::Zero && Y.Kind == RealKind::Zero)
    return {RealKind::Zero, X.IsNegative && Y.IsNegative};
  if (X.Kind != RealKind::Finite || Y.Kind != RealKind::Finite)
    return X.Kind > Y.Kind ? X : Y;
  constexpr int Extra = (8 * sizeof(Wide)) - 128;
  const int Exponent = X.Exponent > Y.Exponent ? X.Exponent : Y.Exponent;
  const auto Aligned = [&](const Real& Each) {
    return shiftRightSticky(static_cast<Wide>((Uint128{Each.Significand} << 64U) | Each.Excess) << Extra,
                            Exponent - Each.Exponent + 1);
  };
  const Wide Left = Aligned(X);
  const Wide Right = Aligned(Y);
  Wide Sum = X.IsNegative == Y.IsNegative ? Left + Right : Left > Right ? Left - Right : Right - Left;
  if (Sum == 0)
    return {};
  const int Zeroes = __builtin_clzg(Sum);
  Sum = shiftRightSticky(static_cast<Wide>(Sum << Zeroes), Extra);
  return {RealKind::Finite, Left > Right ? X.IsNegative : Y.IsNegative, Exponent + 1 - Zeroes,
          static_cast<uint64_t>(Sum >> 64U), static_cast<uint64_t>(Sum)};
}

/// The exact product of two that are not NaN.
inline Real multiply(Real X, Real Y) {
  const bool IsNegative = X.IsNegative != Y.IsNegative;
  if (X.Kind == RealKind::Infinite || Y.Kind == RealKind::Infinite)
    return X.Kind == RealKind::Zero || Y.Kind == RealKind::Zero ? Real{RealKind::NotANumber, true}
                                                                : Real{RealKind::Infinite, IsNegative};
  return makeReal(IsNegative, Uint128{X.Significand} * Y.Significand, X.Exponent + Y.Exponent - 126);
}

} // namespace reach
