// memmove of a run-time length between private memory, the heap, buffers and constants.
#pragma once
#include <cstring>
#include <vector>
inline double run(int i, const double* in) {
  static constexpr char text[] = "the quick brown fox jumps over the lazy dog";
  const auto count = static_cast<std::size_t>(1 + i % 20);
  char first[48] = {};
  char second[48] = {};
  std::vector<char> heap(48);
  char* const either = i % 2 == 0 ? heap.data() : second;
  std::memmove(first, i % 3 == 0 ? text : reinterpret_cast<const char*>(in), count + 7);
  std::memmove(either, first + i % 5, count);
  std::memmove(first + 2, i % 4 < 2 ? either : first, count);
  double total = 0;
  for (int k = 0; k < 48; ++k)
    total = total * 0.9 + first[k] + 3 * either[k];
  return total;
}
