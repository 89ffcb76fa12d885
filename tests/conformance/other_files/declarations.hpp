#pragma once

#include <reach/attributes.hpp>

#include <memory>

struct rule {
  virtual ~rule() = default;
  [[nodiscard]] virtual int apply(int x) const = 0;
};

// In file.cpp.
int tripled_in_file(int x);
[[reach::kernel]] void store_tripled(int x, int* to);
bool is_even(int n);
void set_bias(int value);
std::unique_ptr<rule> make_rule(int n);

// In library.cpp.
int tripled_in_library(int x);
bool is_odd(int n);
int checked(int n);
int (*chosen_function(int n))(int);
