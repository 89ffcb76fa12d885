// The functions of libm whose results are exact or correctly rounded, and so the same on every device.
#include "Maths.h"

#include <climits>

using namespace reach;
using maths::Infinity;

namespace {

template <class T>
T split(T X, int* Exponent) {
  Real Parts = unpack(X);
  *Exponent = Parts.Kind == RealKind::Finite ? Parts.Exponent + 1 : 0;
  Parts.Exponent = -1;
  return Parts.Kind == RealKind::Finite ? pack<T>(Parts) : X;
}

template <class T>
int exponentOf(T X) {
  const Real Parts = unpack(X);
  return Parts.Kind == RealKind::Finite ? Parts.Exponent : Parts.Kind == RealKind::Infinite ? INT_MAX : INT_MIN;
}

template <class T>
T realExponentOf(T X) {
  if (X == 0)
    return -Infinity<T>;
  return __builtin_isfinite(X) ? static_cast<T>(exponentOf(X)) : X * X;
}

template <class T>
T fractionOf(T X, T* Whole) {
  *Whole = maths::trunc(X);
  return maths::copysign(__builtin_isinf(X) ? T{0} : X - *Whole, X);
}

template <class T, class Direction>
T neighbour(T X, Direction Towards) {
  if (!(X < Towards || X > Towards))
    return X == Towards ? static_cast<T>(Towards) : maths::NotANumber<T>;
  constexpr RealFormat Format = FormatOf<T>;
  const int Least = 1 - Format.bias();
  Real Parts = unpack(X);
  if (Parts.Kind == RealKind::Zero)
    return pack<T>({RealKind::Finite, Towards < 0, Least - Format.Digits + 1, uint64_t{1} << 63U});
  if (Parts.Kind == RealKind::Infinite)
    return pack<T>({RealKind::Finite, Parts.IsNegative, Format.bias(), ~uint64_t{0} << (64 - Format.Digits)});
  // The step is one unit in the last place, which halves just below a power of two.
  const bool Shrinks = (X < Towards) == Parts.IsNegative;
  const int Exponent = Parts.Exponent - (Shrinks && (Parts.Significand << 1U) == 0 ? 1 : 0);
  const Real Step{RealKind::Finite, X > Towards, (Exponent > Least ? Exponent : Least) - Format.Digits + 1,
                  uint64_t{1} << 63U};
  return maths::copysign(pack<T>(add<Uint128>(Parts, Step)), X);
}

template <class T>
T remainderAndQuotient(T X, T Y, int* Quotient) {
  const T Divisor = maths::fabs(Y);
  const T Reduced = maths::fmod(maths::fabs(X), 8 * Divisor);
  const T Count = maths::rint((Reduced / Divisor) - (maths::remainder(Reduced, Divisor) / Divisor));
  const int Low = __builtin_isfinite(Count) ? static_cast<int>(Count) : 0;
  *Quotient = (X < 0) == (Y < 0) ? Low : -Low;
  return maths::remainder(X, Y);
}

template <class T>
T integerPower(T X, int Exponent) {
  T Result = 1;
  for (int Rest = Exponent; Rest != 0; Rest /= 2, X *= X)
    Result = Rest % 2 != 0 ? Result * X : Result;
  return Exponent < 0 ? 1 / Result : Result;
}

template <class T>
T logGammaAndSign(T X, int* Sign) {
  const T Whole = maths::trunc(X);
  *Sign = __builtin_signbit(X) && (X == 0 || (X != Whole && maths::fmod(Whole, T{2}) == 0)) ? -1 : 1;
  return maths::lgamma(X);
}

} // namespace

// Under -fmath-errno or -fno-builtin, Clang calls these where it would otherwise emit an instruction.
#define REACH_INSTRUCTIONS(T, S)                                                                                       \
  T floor##S(T X) noexcept { return __builtin_floor##S(X); }                                                           \
  T ceil##S(T X) noexcept { return __builtin_ceil##S(X); }                                                             \
  T trunc##S(T X) noexcept { return __builtin_trunc##S(X); }                                                           \
  T round##S(T X) noexcept { return __builtin_round##S(X); }                                                           \
  T rint##S(T X) noexcept { return __builtin_rint##S(X); }                                                             \
  T fma##S(T X, T Y, T Z) noexcept { return __builtin_fma##S(X, Y, Z); }

#define REACH_EXACT(T, S, ...)                                                                                         \
  T sqrt##S(T X) noexcept { return maths::sqrt(X); }                                                                   \
  T fabs##S(T X) noexcept { return maths::fabs(X); }                                                                   \
  T copysign##S(T X, T Y) noexcept { return maths::copysign(X, Y); }                                                   \
  T fmin##S(T X, T Y) noexcept { return maths::fmin(X, Y); }                                                           \
  T fmax##S(T X, T Y) noexcept { return maths::fmax(X, Y); }                                                           \
  T fdim##S(T X, T Y) noexcept { return X <= Y ? 0 : X - Y; }                                                          \
  T nearbyint##S(T X) noexcept { return maths::rint(X); }                                                              \
  T roundeven##S(T X) noexcept { return maths::rint(X); }                                                              \
  long lrint##S(T X) noexcept { return static_cast<long>(maths::rint(X)); }                                            \
  long llrint##S(T X) noexcept { return lrint##S(X); }                                                                 \
  long lround##S(T X) noexcept { return static_cast<long>(maths::round(X)); }                                          \
  long llround##S(T X) noexcept { return lround##S(X); }                                                               \
  T ldexp##S(T X, int Exponent) noexcept { return maths::scale(X, Exponent); }                                         \
  T scalbn##S(T X, int Exponent) noexcept { return maths::scale(X, Exponent); }                                        \
  T scalbln##S(T X, long Exponent) noexcept { return maths::scale(X, Exponent); }                                      \
  T frexp##S(T X, int* Exponent) noexcept { return split(X, Exponent); }                                               \
  int ilogb##S(T X) noexcept { return exponentOf(X); }                                                                 \
  T logb##S(T X) noexcept { return realExponentOf(X); }                                                                \
  T modf##S(T X, T* Whole) noexcept { return fractionOf(X, Whole); }                                                   \
  T nextafter##S(T X, T Towards) noexcept { return neighbour(X, Towards); }                                            \
  T nexttoward##S(T X, long double Towards) noexcept { return neighbour(X, Towards); }                                 \
  T remquo##S(T X, T Y, int* Quotient) noexcept { return remainderAndQuotient(X, Y, Quotient); }                       \
  T nan##S(const char* /*Payload*/) noexcept { return maths::NotANumber<T>; }                                          \
  T lgamma##S##_r(T X, int* Sign) noexcept { return logGammaAndSign(X, Sign); }                                        \
  T reach_device_powi##S(T X, int Exponent) noexcept { return integerPower(X, Exponent); }                             \
  void sincos##S(T X, T* Sine, T* Cosine) noexcept {                                                                   \
    *Sine = maths::sin(X);                                                                                             \
    *Cosine = maths::cos(X);                                                                                           \
  }

extern "C" {
REACH_INSTRUCTIONS(float, f)
REACH_INSTRUCTIONS(double, )
REACH_FOR_EACH_REAL(REACH_EXACT)

int fegetround() noexcept { return 0; }
}
