// A multiset that is copied, merged and emptied from both ends.
#pragma once
#include <set>
inline double run(int i, const double* in) {
  std::multiset<double> all(in, in + 1 + i % 40);
  std::multiset<double> copy = all;
  all.merge(copy);
  double total = static_cast<double>(all.count(in[0]));
  while (!all.empty()) {
    const auto at = (all.size() + i) % 3 == 0 ? all.begin() : std::prev(all.end());
    total = total * 0.75 + *at;
    all.erase(at);
  }
  return total;
}
