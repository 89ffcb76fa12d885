// Every function of std::complex, in each quadrant and precision.
#pragma once
#include <complex>
template <class T>
double all(std::complex<T> z, int which) {
  const std::complex<T> results[] = {std::sin(z),
                                     std::cos(z),
                                     std::tan(z),
                                     std::sinh(z),
                                     std::cosh(z),
                                     std::tanh(z),
                                     std::asin(z),
                                     std::acos(z),
                                     std::atan(z),
                                     std::asinh(z),
                                     std::acosh(z),
                                     std::atanh(z),
                                     std::pow(z, z / T(4)),
                                     std::log10(z),
                                     std::sqrt(z),
                                     std::proj(z) / (z + T(1)),
                                     std::polar(std::abs(z), std::arg(z)) * z};
  return static_cast<double>(results[which].real() + (3 * results[which].imag()));
}
inline double run(int i, const double* in) {
  const std::complex<double> z(in[i % 64] - 2.01, in[(i * 5 + 1) % 64] - 2.02);
  return all(z, i % 17) + (all<float>(std::complex<float>(z), i % 17) / 16) + all<long double>(z, i % 17);
}
