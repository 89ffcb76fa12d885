// Recursion thousands of calls deep, with arrays in its frames.
#pragma once
inline double walk(int depth, const double* in, const double* outer) {
  const double own[3] = {in[depth % 64], outer[depth % 3], outer[0] * 0.5};
  return depth == 0 ? own[1] : walk(depth - 1, in, own) * 0.999 + own[depth % 3];
}
inline int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }
inline double run(int i, const double* in) { return walk(i * 12, in, in) + ackermann(2, i % 9); }
