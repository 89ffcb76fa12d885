// Function-local statics that nest and own memory.
#pragma once
#include <map>
#include <vector>
inline const std::vector<double>& squares() {
  static const std::vector<double> table = [] {
    std::vector<double> made;
    for (int k = 0; k < 20; ++k)
      made.push_back(k * k);
    return made;
  }();
  return table;
}
inline double run(int i, const double* in) {
  static const std::map<int, double> lookup{{0, squares()[3]}, {1, squares()[4]}, {2, -1}};
  return lookup.at(i % 3) * in[i % 64] + squares()[i % 20];
}
