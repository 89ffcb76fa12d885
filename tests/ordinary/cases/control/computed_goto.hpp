// An interpreter with computed gotos, and Duff's device.
#pragma once
inline double run(int i, const double* in) {
  static const void* const operations[] = {&&add, &&halve, &&stop};
  double x = in[i % 64];
  int program = i + 300;
  goto* operations[program % 2];
add:
  x += program;
  program /= 2;
  goto* operations[program == 0 ? 2 : program % 2];
halve:
  x /= 2;
  program /= 3;
  goto* operations[program == 0 ? 2 : program % 2];
stop:
  int rounds = (i + 3) / 3;
  switch (i % 3) {
    do {
      x += 1;
      [[fallthrough]];
    case 2:
      x *= 0.99;
      [[fallthrough]];
    default:
      x += *in;
    } while (--rounds > 0);
  }
  return x;
}
