// std::any and std::valarray.
#pragma once
#include <any>
#include <array>
#include <valarray>
inline double run(int i, const double* in) {
  std::any held = i;
  if (i % 3 == 1)
    held = std::array<double, 4>{in[0], in[1], in[2], in[i % 64]};
  const std::valarray<double> v(in, 8 + i % 8);
  const std::valarray<double> w = v * 2.0 + std::sqrt(v);
  const auto* array = std::any_cast<std::array<double, 4>>(&held);
  return w.sum() + w.cshift(i)[0] + (array != nullptr ? (*array)[3] : std::any_cast<int>(held));
}
