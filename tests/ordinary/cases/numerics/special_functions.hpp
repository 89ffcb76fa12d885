// C++17's special functions.
#pragma once
#include <cmath>
inline double run(int i, const double* in) {
  const double x = in[i % 64];
  return std::cyl_bessel_j(1.5, x) + std::expint(x) + std::beta(x, 2.0) + std::hermite(i % 5, x) +
         std::comp_ellint_1(x / 5) + std::sph_legendre(3, 1, x);
}
