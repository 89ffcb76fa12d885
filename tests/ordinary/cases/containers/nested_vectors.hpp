// Vectors of vectors, and vector<bool>.
#pragma once
#include <vector>
inline double run(int i, const double* in) {
  std::vector<std::vector<double>> rows(2 + i % 5);
  std::vector<bool> seen(100);
  for (int k = 0; k < 40; ++k) {
    auto& row = rows[k % rows.size()];
    row.insert(row.begin() + static_cast<long>(row.size() / 2), in[k]);
    seen[(k * i) % 100].flip();
  }
  rows.erase(rows.begin());
  rows.back().resize(30, 1.5);
  double total = 0;
  for (const auto& row : rows)
    for (const double x : row)
      total = total * 0.9 + x;
  for (const bool bit : seen)
    total += bit ? 1 : 0;
  return total;
}
