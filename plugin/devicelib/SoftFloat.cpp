// The arithmetic of long double, and the conversions of 16-bit floats, for devices without them. It rounds as the host
// does. targets/gpu/SoftFloat.cpp makes the calls.
#include "Real.h"

using namespace reach;

namespace {

/// Passed and returned as two 64-bit integers.
struct Bits {
  uint64_t Low;
  uint64_t High;

  [[nodiscard]] Uint128 whole() const { return (Uint128{High} << 64U) | Low; }
  [[nodiscard]] Real real() const { return unpack(whole(), Extended); }
};

Bits split(Uint128 Whole) { return {static_cast<uint64_t>(Whole), static_cast<uint64_t>(Whole >> 64U)}; }
Bits toBits(Real X) { return split(pack(X, Extended)); }

template <class Operation>
Bits apply(Bits Left, Bits Right, Operation Compute) {
  const Real X = Left.real();
  const Real Y = Right.real();
  return toBits(X.Kind == RealKind::NotANumber ? X : Y.Kind == RealKind::NotANumber ? Y : Compute(X, Y));
}

Real divide(Real X, Real Y) {
  const bool IsNegative = X.IsNegative != Y.IsNegative;
  if (X.Kind != RealKind::Finite || Y.Kind != RealKind::Finite)
    return X.Kind == Y.Kind ? Real{RealKind::NotANumber, true}
                            : Real{X.Kind > Y.Kind ? RealKind::Infinite : RealKind::Zero, IsNegative};
  constexpr int Steps = 67;
  Uint128 Rest = X.Significand;
  Uint128 Quotient = 0;
#pragma nounroll
  for (int Step = 0; Step < Steps; ++Step) {
    const bool Fits = Rest >= Y.Significand;
    Quotient = (Quotient << 1U) | (Fits ? 1 : 0);
    Rest = (Rest - (Fits ? Y.Significand : 0)) << 1U;
  }
  return makeReal(IsNegative, (Quotient << 1U) | (Rest != 0 ? 1 : 0), X.Exponent - Y.Exponent - Steps);
}

Real squareRoot(Real X) {
  if (X.IsNegative && X.Kind != RealKind::Zero)
    return {RealKind::NotANumber, true};
  if (X.Kind != RealKind::Finite)
    return X;
  // Two bits of the operand give one of the root.
  constexpr int Steps = 66;
  Uint128 Operand = Uint128{X.Significand} << (63 + (X.Exponent & 1));
  Uint128 Rest = 0;
  Uint128 Root = 0;
#pragma nounroll
  for (int Step = 0; Step < Steps; ++Step, Operand <<= 2U) {
    Rest = (Rest << 2U) | (Operand >> 126U);
    const Uint128 Trial = (Root << 2U) | 1U;
    Root = (Root << 1U) | (Rest >= Trial ? 1 : 0);
    Rest -= Rest >= Trial ? Trial : 0;
  }
  return makeReal(false, (Root << 1U) | (Rest != 0 ? 1 : 0), (X.Exponent >> 1) - Steps);
}

} // namespace

extern "C" {

[[gnu::noinline]] Bits reach_device_extended_fadd(Bits X, Bits Y) {
  return apply(X, Y, [](Real Left, Real Right) { return add<Uint128>(Left, Right); });
}
Bits reach_device_extended_fsub(Bits X, Bits Y) { return reach_device_extended_fadd(X, {Y.Low, Y.High ^ 0x8000U}); }
[[gnu::noinline]] Bits reach_device_extended_fmul(Bits X, Bits Y) {
  return apply(X, Y, [](Real Left, Real Right) { return multiply(Left, Right); });
}
[[gnu::noinline]] Bits reach_device_extended_fdiv(Bits X, Bits Y) {
  return apply(X, Y, [](Real Left, Real Right) { return divide(Left, Right); });
}
[[gnu::noinline]] Bits reach_device_extended_sqrt(Bits X) { return toBits(squareRoot(X.real())); }

/// The bit of an fcmp predicate for the outcome.
[[gnu::noinline]] uint32_t reach_device_extended_compare(Bits X, Bits Y) {
  enum Outcome : uint8_t { Equal = 1, Greater = 2, Less = 4, Unordered = 8 };
  if (X.real().Kind == RealKind::NotANumber || Y.real().Kind == RealKind::NotANumber)
    return Unordered;
  const auto Rank = [](Bits Each) {
    const auto Magnitude = static_cast<__int128>(Bits{Each.Low, Each.High & 0x7FFFU}.whole());
    return (Each.High & 0x8000U) != 0 ? -Magnitude : Magnitude;
  };
  return Rank(X) == Rank(Y) ? Equal : Rank(X) > Rank(Y) ? Greater : Less;
}

/// The bit of llvm.is.fpclass's mask for the class. The classes of each sign lie either side of the zeroes.
uint32_t reach_device_extended_class(Bits X) {
  const Real Value = X.real();
  if (Value.Kind == RealKind::NotANumber)
    return (X.Low >> 62U & 1U) != 0 ? 2 : 1;
  const int Step = Value.Kind == RealKind::Zero       ? 0
                   : Value.Kind == RealKind::Infinite ? 3
                   : (X.High & 0x7FFFU) == 0          ? 1
                                                      : 2;
  return Value.IsNegative ? 0x20U >> Step : 0x40U << Step;
}

[[gnu::noinline]] uint64_t reach_device_extended_narrow(Bits X, int ExponentBits, int FractionBits) {
  return static_cast<uint64_t>(pack(X.real(), {ExponentBits, FractionBits + 1}));
}
[[gnu::noinline]] uint64_t reach_device_double_narrow(double X, int ExponentBits, int FractionBits) {
  return static_cast<uint64_t>(pack(unpack(X), {ExponentBits, FractionBits + 1}));
}
double reach_device_extended_to_double(Bits X) {
  return __builtin_bit_cast(double, reach_device_extended_narrow(X, 11, 52));
}
[[gnu::noinline]] Bits reach_device_double_to_extended(double X) { return toBits(unpack(X)); }
[[gnu::noinline]] float reach_device_half_to_float(uint32_t X) { return pack<float>(unpack(X, {5, 11})); }

[[gnu::noinline]] Bits reach_device_extended_to_integer(Bits X) {
  const Real Value = X.real();
  if (Value.Kind != RealKind::Finite || Value.Exponent < 0 || Value.Exponent > 127)
    return {};
  const Uint128 Magnitude = (Uint128{Value.Significand} << 64U) >> (127 - Value.Exponent);
  return split(Value.IsNegative ? -Magnitude : Magnitude);
}

[[gnu::noinline]] Bits reach_device_integer_to_extended(Bits X, uint32_t IsSigned) {
  const bool IsNegative = IsSigned != 0 && (X.High >> 63U) != 0;
  return toBits(makeReal(IsNegative, IsNegative ? -X.whole() : X.whole(), 0));
}
}
