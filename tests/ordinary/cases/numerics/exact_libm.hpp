// The functions of libm that have one right answer.
#pragma once
// Not with: fast-math (it has no subnormals)
#include <cfloat>
#include <cmath>
#define CASE_TOLERANCE 0
template <class T>
double exact(T x, T y, int n) {
  int exponent = 0, quotient = 0;
  T whole = 0;
  const T all[] = {std::frexp(std::ldexp(x, n), &exponent),
                   std::modf(x, &whole),
                   std::remquo(x * 9, y, &quotient),
                   std::fmod(x * 99, y),
                   std::fdim(x, y),
                   std::nearbyint(x),
                   std::round(x),
                   std::ceil(x),
                   std::trunc(x),
                   std::logb(x),
                   (std::nextafter(x, y) - x) * T(1e9),
                   std::fma(x, y, x),
                   std::copysign(y, x),
                   std::fmin(x, T(NAN)),
                   std::sqrt(y),
                   x / y,
                   T(std::ilogb(y)),
                   T(std::lrint(x) + std::llround(x))};
  double total = 0;
  for (const T each : all)
    total = (total / 2) + each;
  return total + exponent + whole + (quotient % 8);
}
inline double run(int i, const double* in) {
  const double x = in[i % 64] * (i % 3 == 0 ? -2 : 2);
  return exact(x, in[7], -1075 + i) + exact(static_cast<float>(x), static_cast<float>(in[9]), -150 + i);
}
