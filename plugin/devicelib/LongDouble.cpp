// libm for long double. Rounding, remainders and fma are exact. The others have about a double's accuracy, over the
// whole of long double's range, except that an angle must be within double's.
#include "Maths.h"

using namespace reach;
using namespace reach::maths;

namespace {

using Long = long double;

/// Below this, f(x) = x to within a double's precision for each function that starts that way.
constexpr Long Tiny = 0x1p-60L;
/// Above this, a double's square overflows.
constexpr Long Huge = 0x1p500L;

double narrow(Long X) { return static_cast<double>(X); }

/// Extends a function of double with its slope, so that rounding the argument costs nothing.
Long withSlope(Long X, double Value, double Slope) {
  return __builtin_isfinite(Value) ? Value + ((X - narrow(X)) * Slope) : Value;
}

/// The same for a sine or cosine. What rounding takes from a large angle can be many turns, so the slope is not enough.
Long withRestOfAngle(Long X, Long Value, Long Slope) {
  const double Rest = narrow(X - narrow(X));
  return (Value * cos(Rest)) + (Slope * sin(Rest));
}

Long logarithm(Long X, Long OfTwo, Long OfE) {
  Real Parts = unpack(X);
  if (Parts.Kind != RealKind::Finite || Parts.IsNegative)
    return X == 0 ? -Infinity<Long> : X > 0 ? X : NotANumber<Long>;
  // With the significand near 1, the series of 2 atanh((m - 1) / (m + 1)) is short. Being plain arithmetic, it folds
  // for a constant, which <random> relies on for its speed.
  constexpr uint64_t RootOfTwo = 0xB504F333F9DE6484;
  const int Exponent = Parts.Exponent + (Parts.Significand > RootOfTwo ? 1 : 0);
  Parts.Exponent -= Exponent;
  const Long Ratio = (pack<Long>(Parts) - 1) / (pack<Long>(Parts) + 1);
  const Long Square = Ratio * Ratio;
  Long Sum = 0;
#pragma unroll
  for (int Term = 25; Term > 0; Term -= 2)
    Sum = (Sum * Square) + (2.0L / Term);
  return (Exponent * OfTwo) + (Sum * Ratio * OfE);
}

Long powerOfTwo(Long X) {
  constexpr Long Beyond = 20000;
  if (!(fabs(X) < Beyond))
    return X < 0 ? 0 : X * Infinity<Long>;
  const Long Whole = rint(X);
  return scale<Long>(__builtin_exp2(narrow(X - Whole)), static_cast<long>(Whole));
}

/// The remainder of the magnitudes, and whether the quotient is odd.
Long reduce(Long X, Long Y, bool& IsOdd) {
  const Real Dividend = unpack(X);
  const Real Divisor = unpack(Y);
  IsOdd = false;
  if (Dividend.Kind >= RealKind::Infinite || Divisor.Kind == RealKind::Zero || Divisor.Kind == RealKind::NotANumber)
    return NotANumber<Long>;
  if (fabs(X) < fabs(Y))
    return fabs(X);
  Uint128 Rest = Dividend.Significand;
  for (int Steps = Dividend.Exponent - Divisor.Exponent; Steps >= 0; --Steps) {
    IsOdd = Rest >= Divisor.Significand;
    Rest = (Rest - (IsOdd ? Divisor.Significand : 0)) << 1U;
  }
  return pack<Long>(makeReal(false, Rest, Divisor.Exponent - 64));
}

} // namespace

extern "C" {

Long truncl(Long X) noexcept {
  Real Parts = unpack(X);
  if (Parts.Kind != RealKind::Finite || Parts.Exponent >= 63)
    return X;
  Parts.Significand &= Parts.Exponent < 0 ? 0 : ~uint64_t{0} << (63 - Parts.Exponent);
  return Parts.Exponent < 0 ? copysign(0.0L, X) : pack<Long>(Parts);
}
Long floorl(Long X) noexcept { return truncl(X) > X ? truncl(X) - 1 : truncl(X); }
Long ceill(Long X) noexcept { return -floorl(-X); }
Long roundl(Long X) noexcept { return fabs(X - truncl(X)) >= 0.5L ? truncl(X) + copysign(1.0L, X) : truncl(X); }
Long rintl(Long X) noexcept { return fabs(X) < 0x1p63L ? copysign((fabs(X) + 0x1p63L) - 0x1p63L, X) : X; }

Long fmal(Long X, Long Y, Long Z) noexcept {
  if (!__builtin_isfinite(X) || !__builtin_isfinite(Y) || __builtin_isnan(Z))
    return (X * Y) + Z;
  return pack<Long>(add<unsigned _BitInt(192)>(multiply(unpack(X), unpack(Y)), unpack(Z)));
}

Long fmodl(Long X, Long Y) noexcept {
  bool IsOdd = false;
  return copysign(reduce(X, Y, IsOdd), X);
}

Long remainderl(Long X, Long Y) noexcept {
  bool IsOdd = false;
  const Long Below = reduce(X, Y, IsOdd);
  const Long Above = fabs(Y) - Below;
  return copysign(1.0L, X) * (Above < Below || (Above == Below && IsOdd) ? -Above : Below);
}

Long logl(Long X) noexcept { return logarithm(X, Ln2, 1); }
Long log2l(Long X) noexcept { return logarithm(X, 1, 1 / Ln2); }
Long log10l(Long X) noexcept { return logarithm(X, Ln2 / Ln10, 1 / Ln10); }
Long log1pl(Long X) noexcept { return fabs(X) < Tiny ? X : fabs(X) < 0.5L ? __builtin_log1p(narrow(X)) : logl(1 + X); }

Long exp2l(Long X) noexcept { return powerOfTwo(X); }
Long expl(Long X) noexcept { return powerOfTwo(X / Ln2); }
Long exp10l(Long X) noexcept { return powerOfTwo(X * (Ln10 / Ln2)); }
Long expm1l(Long X) noexcept { return fabs(X) < Tiny ? X : fabs(X) < 1 ? __builtin_expm1(narrow(X)) : expl(X) - 1; }

Long powl(Long X, Long Y) noexcept {
  constexpr Long SmallInteger = 64;
  const bool IsInteger = truncl(Y) == Y;
  if (IsInteger && fabs(Y) <= SmallInteger)
    return __builtin_powil(Y < 0 && fabs(X) > Huge ? 1 / X : X, static_cast<int>(Y < 0 && fabs(X) > Huge ? -Y : Y));
  if (X < 0 && !IsInteger && __builtin_isfinite(X))
    return NotANumber<Long>;
  const Long Magnitude = X == 1 || (X == -1 && IsInteger) ? 1 : powerOfTwo(Y * log2l(fabs(X)));
  return IsInteger && fabs(fmodl(Y, 2)) == 1 ? copysign(Magnitude, X) : Magnitude;
}

Long cbrtl(Long X) noexcept {
  const int Third = unpack(X).Exponent / 3;
  return scale<Long>(__builtin_cbrt(narrow(scale(X, -3L * Third))), Third);
}

Long hypotl(Long X, Long Y) noexcept {
  if (__builtin_isinf(X) || __builtin_isinf(Y))
    return Infinity<Long>;
  const int Exponent = unpack(fmax(fabs(X), fabs(Y))).Exponent;
  X = scale(X, -Exponent);
  Y = scale(Y, -Exponent);
  return scale(sqrt((X * X) + (Y * Y)), Exponent);
}

Long sinl(Long X) noexcept { return fabs(X) < Tiny ? X : withRestOfAngle(X, sin(narrow(X)), cos(narrow(X))); }
Long cosl(Long X) noexcept { return withRestOfAngle(X, cos(narrow(X)), -sin(narrow(X))); }
Long tanl(Long X) noexcept { return sinl(X) / cosl(X); }

Long atan2l(Long Y, Long X) noexcept {
  if (X > 0 && fabs(Y / X) < Tiny)
    return Y / X;
  // Beside an infinity, any finite value is to shrink.
  const int Exponent =
      __builtin_isinf(X) || __builtin_isinf(Y) ? __LDBL_MAX_EXP__ : unpack(fmax(fabs(X), fabs(Y))).Exponent;
  return atan2(narrow(scale(Y, -Exponent)), narrow(scale(X, -Exponent)));
}
Long atanl(Long X) noexcept { return atan2l(X, 1); }
Long asinl(Long X) noexcept { return atan2l(X, sqrt((1 - X) * (1 + X))); }
Long acosl(Long X) noexcept { return atan2l(sqrt((1 - X) * (1 + X)), X); }

Long sinhl(Long X) noexcept { return fabs(X) < 1 ? (expm1l(X) - expm1l(-X)) / 2 : expl(X - Ln2) - expl(-X - Ln2); }
Long coshl(Long X) noexcept { return expl(X - Ln2) + expl(-X - Ln2); }
Long tanhl(Long X) noexcept { return fabs(X) < Tiny ? X : __builtin_tanh(narrow(X)); }
Long asinhl(Long X) noexcept {
  return fabs(X) < Tiny ? X : fabs(X) > Huge ? copysign(logl(fabs(X)) + Ln2, X) : asinh(narrow(X));
}
Long acoshl(Long X) noexcept {
  return X > Huge ? logl(X) + Ln2 : X < 1 ? NotANumber<Long> : log1pl(X - 1 + sqrt((X - 1) * (X + 1)));
}
Long atanhl(Long X) noexcept { return (log1pl(X) - log1pl(-X)) / 2; }

Long erfl(Long X) noexcept { return fabs(X) < Tiny ? X * (2 / sqrt(Pi<Long>)) : __builtin_erf(narrow(X)); }

Long erfcl(Long X) noexcept {
  constexpr Long Underflows = 25;
  if (!(X > Underflows))
    return withSlope(fmax(X, -Underflows), __builtin_erfc(narrow(X)), -2 / sqrt(Pi<double>) * exp(narrow(-X * X)));
  Long Series = 1;
  for (int Odd = 15; Odd > 0; Odd -= 2)
    Series = 1 - (Odd * Series / (2 * X * X));
  return expl(-X * X) / (X * sqrt(Pi<Long>)) * Series;
}

Long lgammal(Long X) noexcept {
  constexpr Long Large = 100;
  if (fabs(X) < Tiny)
    return -logl(fabs(X));
  if (!(X > Large) || __builtin_isinf(X))
    return lgamma(narrow(X));
  const Long Square = 1 / (X * X);
  const Long Stirling = ((1.0L / 12) - (Square * ((1.0L / 360) - (Square * ((1.0L / 1260) - (Square / 1680)))))) / X;
  return ((X - 0.5L) * logl(X)) - X + (logl(2 * Pi<Long>) / 2) + Stirling;
}

Long tgammal(Long X) noexcept {
  constexpr Long Overflows = 170;
  if (fabs(X) < Tiny)
    return 1 / X;
  if (X < -Overflows && truncl(X) != X)
    return Pi<Long> / (sinl(Pi<Long> * fmodl(X, 2)) * expl(lgammal(1 - X)));
  return X > Overflows ? expl(lgammal(X)) : __builtin_tgamma(narrow(X));
}
}
