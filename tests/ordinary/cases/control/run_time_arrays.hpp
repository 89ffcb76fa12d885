// Arrays of run-time size, and alloca.
#pragma once
#pragma clang diagnostic ignored "-Wvla-cxx-extension"
[[gnu::noinline]] inline double passes(int i, const double* in) {
  double total = 0;
#pragma nounroll // Unrolled, the host's own code reads an array that it has already released.
  for (int pass = 1; pass < 4; ++pass) {
    const int count = pass * (1 + i);
    double scratch[count];
    for (int k = 0; k < count; ++k)
      scratch[k] = in[k % 64] * pass;
    total += scratch[(i * 7) % count];
  }
  return total;
}
inline double run(int i, const double* in) {
  auto* kept = static_cast<volatile double*>(__builtin_alloca((1 + i % 4) * sizeof(double)));
  kept[i % 4] = in[5];
  const double total = passes(i, in);
  return total + kept[i % 4];
}
