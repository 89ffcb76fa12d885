// snprintf, character for character.
// Not with: fast-math (it changes what the host computes)
#pragma once
#include <cmath>
#include <cstdio>
#define CASE_TOLERANCE 0
inline double run(int i, const double* in) {
  char text[700];
  const double x = std::ldexp(in[i % 64] / 3 * (i % 2 == 0 ? 1 : -1), (i % 16 * (i / 16)) - 60);
  int length = std::snprintf(
      text, sizeof text, "%d|%+6hhd|%-5u|%#o|%#010lx|%.3d|%c|%8.2s|%%|%f|%.*e|%g|%#.3G|% 014.3f|%a|%.2A|%Lg|%.0f|%5f",
      -i, i, i, i, i * 123456789L, i % 3, 'a' + i % 26, "text", x, i % 20, x, x, x, x, x, x, x * 1e2000L, i * 0.5,
      HUGE_VAL);
  length += std::snprintf(text + length, i % 12, "%s", "cut short");
  unsigned hash = length;
  for (const char* c = text; *c != 0; ++c)
    hash = hash * 31 + *c;
  return hash;
}
