// Functions of long double, also beyond the range of double.
#pragma once
#include <cmath>
#define CASE_TOLERANCE 1e-12
inline double run(int i, const double* in) {
  const long double x = in[i % 64] + (i / 3000.0L);
  const long double all[] = {std::sin(x),
                             std::cos(x),
                             std::tan(x / 4),
                             std::asin(x / 5),
                             std::acos(x / 5),
                             std::atan2(x, -2.0L),
                             std::sinh(x),
                             std::cosh(x),
                             std::tanh(x),
                             std::asinh(x),
                             std::acosh(x + 1),
                             std::atanh(x / 5),
                             std::expm1(x),
                             std::log1p(x),
                             std::log10(x),
                             std::cbrt(x),
                             std::erf(x),
                             std::erfc(x),
                             std::tgamma(x),
                             std::lgamma(x + 200),
                             std::pow(x, 2.5L),
                             std::pow(-x, -3.0L),
                             std::log(std::exp(x * 2000)),
                             std::log2(std::hypot(x * 1e3000L, 1e3000L)),
                             std::log(std::tgamma(x + 900)),
                             std::log(std::erfc(x + 40))};
  return static_cast<double>(all[i % 26]);
}
