// C variadic functions, with reals, structs and va_copy.
#pragma once
#include <cstdarg>
struct Big {
  double values[3];
};
struct Small {
  int whole;
  float part;
};
inline double gather(const char* kinds, va_list arguments) {
  double total = 0;
  for (; *kinds != 0; ++kinds) {
    total *= 2;
    if (*kinds == 'i')
      total += va_arg(arguments, int);
    if (*kinds == 'd')
      total += va_arg(arguments, double);
    if (*kinds == 'L')
      total += static_cast<double>(va_arg(arguments, long double));
    if (*kinds == 'p')
      total += *va_arg(arguments, const double*);
    if (*kinds == 'b')
      total += va_arg(arguments, Big).values[2];
    if (*kinds == 's')
      total += va_arg(arguments, Small).part;
  }
  return total;
}
inline double twice(const char* kinds, ...) {
  va_list first, second;
  va_start(first, kinds);
  va_copy(second, first);
  const double total = gather(kinds, first) + gather(kinds, second);
  va_end(first);
  va_end(second);
  return total;
}
inline double run(int i, const double* in) {
  return twice("idLpbsi", i, in[i % 64], 1.5L * i, in + 3, Big{{0, 1, in[4]}}, Small{i, 0.25F}, -i) + twice("");
}
