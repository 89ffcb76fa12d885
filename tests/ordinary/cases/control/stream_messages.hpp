// Error paths that format with iostreams, never taken.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>
[[noreturn]] inline void complain(double x) {
  std::ostringstream text;
  text << "bad value " << std::setprecision(17) << x;
  throw std::invalid_argument(text.str());
}
inline double run(int i, const double* in) {
  if (in[i % 64] < 0)
    complain(in[i % 64]);
  if (in[0] > 100) {
    std::cerr << "item " << i << " is lost\n";
    std::abort();
  }
  if (in[1] > 100) {
    std::fprintf(stderr, "item %d gives up\n", i);
    std::exit(1);
  }
  return in[i % 64] * i;
}
