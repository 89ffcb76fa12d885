// Signed 128-bit and _BitInt arithmetic, and its conversions.
#pragma once
#include <cstdint>
#define CASE_TOLERANCE 1e-15
inline double run(int i, const double* in) {
  const __int128 big = (static_cast<__int128>(1) << 100) + (i * static_cast<__int128>(in[i % 64] * 1e20));
  const __int128 divisor = i % 2 == 0 ? 3 + i : -(static_cast<__int128>(i) << 70);
  const auto wide = static_cast<unsigned _BitInt(200)>(big) * static_cast<unsigned _BitInt(200)>(big + i);
  const auto odd = static_cast<_BitInt(24)>(i * 70001) / static_cast<_BitInt(24)>(i % 7 - 8);
  const auto tiny = static_cast<unsigned _BitInt(5)>(i) * static_cast<unsigned _BitInt(5)>(11);
  __int128 product = 0;
  const bool overflowed = __builtin_mul_overflow(big, static_cast<__int128>(i) << 20, &product);
  const double all[] = {static_cast<double>(big / divisor),
                        static_cast<float>(-big % divisor),
                        static_cast<double>(wide >> (i % 150)),
                        static_cast<double>(static_cast<std::uint32_t>(wide % (big + 7))),
                        static_cast<double>(odd) + static_cast<int>(tiny),
                        overflowed ? -1 : static_cast<double>(product),
                        static_cast<double>(__builtin_clzg(wide) + __builtin_popcountg(wide))};
  return all[i % 7];
}
