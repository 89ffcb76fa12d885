// malloc, calloc, realloc, over-aligned new and nothrow new.
#pragma once
#include <cstdint>
#include <cstdlib>
#include <new>
struct alignas(128) Line {
  double value;
};
inline double run(int i, const double* in) {
  auto* grown = static_cast<double*>(std::calloc(3, sizeof(double)));
  grown[1] = in[i % 64];
  if (void* moved = std::realloc(grown, (10 + i) * sizeof(double)))
    grown = static_cast<double*>(moved);
  grown[9 + i] = 2;
  Line* volatile lines = new Line[1 + i % 3]{{in[2]}};
  int* volatile small = new (std::nothrow) int(i);
  const double total = grown[0] + grown[1] + grown[9 + i] + lines->value + *small +
                       static_cast<double>(reinterpret_cast<std::uintptr_t>(lines) % 128);
  std::free(grown);
  delete[] lines;
  delete small;
  return total;
}
