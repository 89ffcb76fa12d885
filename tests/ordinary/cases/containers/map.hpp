// std::map with insertion, erasure and iteration both ways.
#pragma once
#include <map>
inline double run(int i, const double* in) {
  std::map<int, double> m;
  for (int k = 0; k < 60; ++k)
    m[(k * (i + 3)) % 47] += in[k];
  for (int k = 0; k < i % 50; ++k)
    m.erase((k * 7 + i) % 47);
  double total = 0;
  for (const auto& [key, value] : m)
    total = total * 0.9 + key * value;
  for (auto at = m.rbegin(); at != m.rend(); ++at)
    total = total * 0.95 + at->first;
  const auto bound = m.lower_bound(i % 47);
  return total + (bound == m.end() ? -1 : bound->second);
}
