// The arithmetic of long double, bit for bit.
#pragma once
// Not with: fast-math (it lets the host reassociate)
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#define CASE_TOLERANCE 0
inline std::uint64_t mix(std::uint64_t hash, long double x) {
  std::uint64_t words[2] = {};
  if (!std::isnan(x))
    std::memcpy(words, &x, 10);
  return (hash * 1000003) ^ words[0] ^ (words[0] >> 32) ^ words[1];
}
inline double run(int i, const double* in) {
  const long double special[8] = {
      0, -0.0L, LDBL_MAX, LDBL_MIN, LDBL_TRUE_MIN * 5, HUGE_VALL, -1, 0x1.fffffffffffffffep62L};
  std::uint64_t hash = 0;
  for (int k = 0; k < 12; ++k) {
    const long double a = i % 5 == 0 ? special[i % 8] : std::ldexp(in[i % 64] / 7.0L, i % 70 - 20);
    const long double b = k < 8 ? special[k] : -in[k] / (3.0L + i);
    for (const long double x : {a + b, a - b, a * b, a / b, std::sqrt(a), std::fmod(a, b), std::remainder(a, b),
                                std::fma(a, b, -a * b), std::floor(b - a), std::round(a), std::rint(a),
                                std::nextafter(a, b), static_cast<long double>(static_cast<float>(a)),
                                static_cast<long double>(static_cast<double>(a * b)), static_cast<long double>(hash)})
      hash = mix(hash, x);
    hash += (a < b ? 1 : 0) + (a == b ? 2 : 0) + 4 * std::fpclassify(a * b) +
            (std::fabs(a) < 1e18L ? static_cast<long>(a) : 0);
  }
  return static_cast<double>(hash >> 12);
}
