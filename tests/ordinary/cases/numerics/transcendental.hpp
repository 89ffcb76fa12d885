// The rest of <cmath>, in both precisions.
#pragma once
#include <cmath>
template <class T>
T all(T x) {
  int sign = 0;
  return std::tan(x / 4) + std::asin(x / 5) + std::acos(x / 5) + std::atan(x) + std::sinh(x) + std::cosh(x) +
         std::asinh(x) + std::acosh(x + 1) + std::atanh(x / 5) + std::exp2(x) + std::expm1(x) + std::log(x) +
         std::log2(x) + std::log10(x) + std::erfc(x) + std::lgamma(x) + std::hypot(x, T(2), T(3)) +
         std::lerp(x, T(1), T(0.25)) + T(exp10(x / 4)) + T(lgamma_r(-x - 0.01, &sign)) + T(sign);
}
inline double run(int i, const double* in) {
  return all(in[i % 64]) + all(static_cast<float>(in[i % 64])) + __builtin_powi(in[3], i % 7 - 3);
}
