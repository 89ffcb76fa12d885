// <complex.h>, which libstdc++'s std::complex calls, and the helpers that Clang calls for products and quotients.
// The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".
#include "Maths.h"

using namespace reach;
using namespace reach::maths;

namespace {

template <class T>
struct Complex {
  T Re;
  T Im;

  [[nodiscard]] bool isInfinite() const { return __builtin_isinf(Re) || __builtin_isinf(Im); }
  [[nodiscard]] bool isFinite() const { return __builtin_isfinite(Re) && __builtin_isfinite(Im); }
  [[nodiscard]] bool isLost() const { return __builtin_isnan(Re) && __builtin_isnan(Im); }
  [[nodiscard]] Complex timesI() const { return {-Im, Re}; }
  [[nodiscard]] Complex overI() const { return {Im, -Re}; }
  [[nodiscard]] Complex times(Complex Other) const {
    return {(Re * Other.Re) - (Im * Other.Im), (Re * Other.Im) + (Im * Other.Re)};
  }

  /// Where it is infinite, its direction; else itself without NaNs.
  [[nodiscard]] Complex direction() const {
    const auto Part = [&](T X) {
      return copysign(isInfinite() ? T(__builtin_isinf(X) ? 1 : 0) : __builtin_isnan(X) ? T{0} : X, X);
    };
    return {Part(Re), Part(Im)};
  }
};

/// An infinite factor gives an infinite product, even where its other part is NaN.
template <class T>
Complex<T> product(Complex<T> X, Complex<T> Y) {
  const Complex<T> Plain = X.times(Y);
  if (!Plain.isLost() || (!X.isInfinite() && !Y.isInfinite())) [[likely]]
    return Plain;
  const Complex<T> Way = X.direction().times(Y.direction());
  return {Infinity<T> * Way.Re, Infinity<T> * Way.Im};
}

/// Smith's method, which avoids the overflow of squaring the divisor.
template <class T>
Complex<T> quotient(Complex<T> X, Complex<T> Y) {
  const bool IsSteep = fabs(Y.Re) < fabs(Y.Im);
  const Complex<T> Top = IsSteep ? X.overI() : X;
  const Complex<T> Bottom = IsSteep ? Y.overI() : Y;
  const T Ratio = Bottom.Im / Bottom.Re;
  const T Divisor = Bottom.Re + (Bottom.Im * Ratio);
  const Complex<T> Plain{(Top.Re + (Top.Im * Ratio)) / Divisor, (Top.Im - (Top.Re * Ratio)) / Divisor};
  if (!Plain.isLost()) [[likely]]
    return Plain;
  if (Y.Re == 0 && Y.Im == 0)
    return {copysign(Infinity<T>, Y.Re) * X.Re, copysign(Infinity<T>, Y.Re) * X.Im};
  if (!(X.isInfinite() && Y.isFinite()) && !(Y.isInfinite() && X.isFinite()))
    return Plain;
  const Complex<T> Way = X.direction().times(Complex<T>{Y.Re, -Y.Im}.direction());
  const T Size = X.isInfinite() ? Infinity<T> : 0;
  return {Size * Way.Re, Size * Way.Im};
}

/// A zero stays one, even times an infinity.
template <class T>
T scaled(T Size, T Factor) {
  return Factor == 0 ? Factor * copysign(T{1}, Size) : Size * Factor;
}

template <class T>
Complex<T> expOf(Complex<T> Z) {
  return {exp(Z.Re) * cos(Z.Im), scaled(exp(Z.Re), sin(Z.Im))};
}

template <class T>
Complex<T> logOf(Complex<T> Z) {
  const T Large = fmax(fabs(Z.Re), fabs(Z.Im));
  const T Small = fmin(fabs(Z.Re), fabs(Z.Im));
  const T Size = hypot(Z.Re, Z.Im);
  const bool IsNearOne = Size > T{0.75} && Size < T{1.5};
  return {IsNearOne ? log1p(((Large - 1) * (Large + 1)) + (Small * Small)) / 2 : log(Size), atan2(Z.Im, Z.Re)};
}

template <class T>
Complex<T> sqrtOf(Complex<T> Z) {
  if (__builtin_isinf(Z.Im))
    return {Infinity<T>, Z.Im};
  const T Shrink = fmax(fabs(Z.Re), fabs(Z.Im)) > 1 ? T{0.25} : T{4};
  const T Large = sqrt((fabs(Z.Re * Shrink) + hypot(Z.Re * Shrink, Z.Im * Shrink)) / 2) / sqrt(Shrink);
  const T Small = Large == 0 ? 0 : fabs(Z.Im) / (2 * Large);
  return {Z.Re < 0 ? Small : Large, copysign(Z.Re < 0 ? Large : Small, Z.Im)};
}

template <class T>
Complex<T> powOf(Complex<T> Z, Complex<T> Exponent) {
  if (Z.Re == 0 && Z.Im == 0 && Exponent.Re > 0)
    return {0, 0};
  return expOf(product(Exponent, logOf(Z)));
}

template <class T>
Complex<T> sinhOf(Complex<T> Z) {
  return {sinh(Z.Re) * cos(Z.Im), scaled(cosh(Z.Re), sin(Z.Im))};
}

template <class T>
Complex<T> coshOf(Complex<T> Z) {
  return {cosh(Z.Re) * cos(Z.Im), scaled(sinh(Z.Re), sin(Z.Im))};
}

template <class T>
Complex<T> tanhOf(Complex<T> Z) {
  constexpr T Saturated = 23;
  if (fabs(Z.Re) > Saturated)
    return {copysign(T{1}, Z.Re), 4 * sin(Z.Im) * cos(Z.Im) * exp(-2 * fabs(Z.Re))};
  const T Divisor = (sinh(Z.Re) * sinh(Z.Re)) + (cos(Z.Im) * cos(Z.Im));
  return {sinh(Z.Re) * cosh(Z.Re) / Divisor, sin(Z.Im) * cos(Z.Im) / Divisor};
}

template <class T>
Complex<T> asinOf(Complex<T> Z) {
  const Complex<T> Below = sqrtOf<T>({1 - Z.Re, -Z.Im});
  const Complex<T> Above = sqrtOf<T>({1 + Z.Re, Z.Im});
  return {atan2(Z.Re, Below.times(Above).Re), asinh((Below.Re * Above.Im) - (Below.Im * Above.Re))};
}

template <class T>
Complex<T> acosOf(Complex<T> Z) {
  const Complex<T> Below = sqrtOf<T>({1 - Z.Re, -Z.Im});
  const Complex<T> Above = sqrtOf<T>({1 + Z.Re, Z.Im});
  return {2 * atan2(Below.Re, Above.Re), asinh((Above.Re * Below.Im) - (Above.Im * Below.Re))};
}

template <class T>
Complex<T> acoshOf(Complex<T> Z) {
  const Complex<T> Angle = acosOf(Z);
  return {fabs(Angle.Im), copysign(Angle.Re, Z.Im)};
}

template <class T>
Complex<T> atanhOf(Complex<T> Z) {
  const T X = fabs(Z.Re);
  const T Distance = hypot(1 - X, Z.Im);
  return {copysign(log1p(4 * (X / Distance) / Distance) / 4, Z.Re),
          atan2(2 * Z.Im, ((1 - X) * (1 + X)) - (Z.Im * Z.Im)) / 2};
}

template <class T>
Complex<T> projected(Complex<T> Z) {
  return Z.isInfinite() ? Complex<T>{Infinity<T>, copysign(T{0}, Z.Im)} : Z;
}

} // namespace

#define REACH_COMPLEX(T, S, Name, Expression)                                                                          \
  _Complex T Name##S(_Complex T Argument) noexcept {                                                                   \
    const Complex<T> Z{__real__ Argument, __imag__ Argument};                                                          \
    return toNative(Expression);                                                                                       \
  }

#define REACH_COMPLEX_TYPE(T, S, Letter)                                                                               \
  static _Complex T toNative(Complex<T> Z) { return __builtin_complex(Z.Re, Z.Im); }                                   \
  extern "C" {                                                                                                         \
  _Complex T __mul##Letter##c3(T A, T B, T C, T D) noexcept { return toNative(product<T>({A, B}, {C, D})); }           \
  _Complex T __div##Letter##c3(T A, T B, T C, T D) noexcept { return toNative(quotient<T>({A, B}, {C, D})); }          \
  _Complex T cpow##S(_Complex T Z, _Complex T W) noexcept {                                                            \
    return toNative(powOf<T>({__real__ Z, __imag__ Z}, {__real__ W, __imag__ W}));                                     \
  }                                                                                                                    \
  T cabs##S(_Complex T Z) noexcept { return hypot(__real__ Z, __imag__ Z); }                                           \
  T carg##S(_Complex T Z) noexcept { return atan2(__imag__ Z, __real__ Z); }                                           \
  REACH_COMPLEX(T, S, cproj, projected(Z))                                                                             \
  REACH_COMPLEX(T, S, cexp, expOf(Z))                                                                                  \
  REACH_COMPLEX(T, S, clog, logOf(Z))                                                                                  \
  REACH_COMPLEX(T, S, csqrt, sqrtOf(Z))                                                                                \
  REACH_COMPLEX(T, S, csinh, sinhOf(Z))                                                                                \
  REACH_COMPLEX(T, S, ccosh, coshOf(Z))                                                                                \
  REACH_COMPLEX(T, S, ctanh, tanhOf(Z))                                                                                \
  REACH_COMPLEX(T, S, csin, sinhOf(Z.timesI()).overI())                                                                \
  REACH_COMPLEX(T, S, ccos, coshOf(Z.timesI()))                                                                        \
  REACH_COMPLEX(T, S, ctan, tanhOf(Z.timesI()).overI())                                                                \
  REACH_COMPLEX(T, S, casin, asinOf(Z))                                                                                \
  REACH_COMPLEX(T, S, cacos, acosOf(Z))                                                                                \
  REACH_COMPLEX(T, S, catan, atanhOf(Z.timesI()).overI())                                                              \
  REACH_COMPLEX(T, S, casinh, asinOf(Z.timesI()).overI())                                                              \
  REACH_COMPLEX(T, S, cacosh, acoshOf(Z))                                                                              \
  REACH_COMPLEX(T, S, catanh, atanhOf(Z))                                                                              \
  }

REACH_COMPLEX_TYPE(float, f, s)
REACH_COMPLEX_TYPE(double, , d)
REACH_COMPLEX_TYPE(long double, l, x)
