#include "declarations.hpp"

#include <stdexcept>

namespace {
int squared(int x) { return x * x; }
} // namespace

int tripled_in_library(int x) { return 3 * x; }
bool is_odd(int n) { return n != 0 && is_even(n - 1); }

int checked(int n) {
  if (n > 8)
    throw std::range_error("too large");
  return n;
}

int (*chosen_function(int n))(int) { return n < 5 ? squared : tripled_in_library; }
