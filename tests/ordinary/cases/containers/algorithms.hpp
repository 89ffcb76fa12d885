// Algorithms that allocate, recurse or permute.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>
inline double run(int i, const double* in) {
  std::vector<int> order(50);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return static_cast<int>(in[(a + i) % 64]) < static_cast<int>(in[(b + i) % 64]);
  });
  std::rotate(order.begin(), order.begin() + i % 50, order.end());
  std::stable_partition(order.begin(), order.end(), [](int x) { return x % 3 == 0; });
  std::next_permutation(order.begin(), order.begin() + 6);
  std::vector<double> values(in, in + 64);
  std::nth_element(values.begin(), values.begin() + i % 64, values.end());
  const double nth = values[i % 64];
  std::sort(values.begin(), values.end());
  return nth + values[5] +
         std::accumulate(order.begin(), order.end(), 0.0, [](double sum, int x) { return sum * 0.9 + x; });
}
