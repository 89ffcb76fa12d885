// An unordered_map, whose order must be the host's.
#pragma once
#include <unordered_map>
inline double run(int i, const double* in) {
  std::unordered_map<long, double> m;
  if (i % 4 == 0)
    m.reserve(i / 4);
  for (int k = 0; k < 10 + i % 54; ++k)
    m[k * 1009L * (i + 1) % 5003] += in[k];
  m.erase(0);
  double total = static_cast<double>(m.bucket_count());
  for (const auto& [key, value] : m)
    total = total * 0.9 + static_cast<double>(key) * value;
  return total;
}
