// libm's functions for any of the three types, as `Name(x)`, and a way to define them for each.
#pragma once

#include "Real.h"

/// Expands `Define(Type, Suffix, ...)` for each type.
#define REACH_FOR_EACH_REAL(Define, ...)                                                                               \
  Define(float, f, __VA_ARGS__) Define(double, , __VA_ARGS__) Define(long double, l, __VA_ARGS__)

namespace reach {

#define REACH_UNARY(Type, Suffix, Name)                                                                                \
  inline Type Name(Type X) { return __builtin_##Name##Suffix(X); }
#define REACH_BINARY(Type, Suffix, Name)                                                                               \
  inline Type Name(Type X, Type Y) { return __builtin_##Name##Suffix(X, Y); }

namespace maths {
REACH_FOR_EACH_REAL(REACH_UNARY, fabs)
REACH_FOR_EACH_REAL(REACH_UNARY, sqrt)
REACH_FOR_EACH_REAL(REACH_UNARY, trunc)
REACH_FOR_EACH_REAL(REACH_UNARY, rint)
REACH_FOR_EACH_REAL(REACH_UNARY, round)
REACH_FOR_EACH_REAL(REACH_UNARY, sin)
REACH_FOR_EACH_REAL(REACH_UNARY, cos)
REACH_FOR_EACH_REAL(REACH_UNARY, sinh)
REACH_FOR_EACH_REAL(REACH_UNARY, cosh)
REACH_FOR_EACH_REAL(REACH_UNARY, asinh)
REACH_FOR_EACH_REAL(REACH_UNARY, exp)
REACH_FOR_EACH_REAL(REACH_UNARY, log)
REACH_FOR_EACH_REAL(REACH_UNARY, log1p)
REACH_FOR_EACH_REAL(REACH_UNARY, lgamma)
REACH_FOR_EACH_REAL(REACH_BINARY, copysign)
REACH_FOR_EACH_REAL(REACH_BINARY, fmin)
REACH_FOR_EACH_REAL(REACH_BINARY, fmax)
REACH_FOR_EACH_REAL(REACH_BINARY, fmod)
REACH_FOR_EACH_REAL(REACH_BINARY, remainder)
REACH_FOR_EACH_REAL(REACH_BINARY, hypot)
REACH_FOR_EACH_REAL(REACH_BINARY, atan2)

template <class T>
constexpr T Infinity = __builtin_inf();
template <class T>
constexpr T NotANumber = __builtin_nan("");
template <class T>
constexpr T Pi = 3.14159265358979323846264338327950288L;
constexpr long double Ln2 = 0.693147180559945309417232121458176568L;
constexpr long double Ln10 = 2.30258509299404568401799145468436421L;

template <class T>
T scale(T X, long Exponent) {
  constexpr long Enough = 100000;
  Real Parts = unpack(X);
  Parts.Exponent += static_cast<int>(Exponent < -Enough ? -Enough : Exponent > Enough ? Enough : Exponent);
  return Parts.Kind == RealKind::Finite ? pack<T>(Parts) : X;
}

} // namespace maths
} // namespace reach
