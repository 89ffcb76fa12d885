// POSIX's Bessel functions, near and far.
#pragma once
#include <cmath>
#define CASE_TOLERANCE 1e-12
inline double run(int i, const double* in) {
  const double x = in[i % 64] * (1 + i % 17);
  const double all[] = {j0(x), j1(-x), y0(x), y1(x), jn(i % 40, x), yn(i % 5 - 2, x), jn(-3, x)};
  return all[i % 7];
}
