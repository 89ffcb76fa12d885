#include "declarations.hpp"

namespace {

int bias = 0;

struct add_bias final : rule {
  [[nodiscard]] int apply(int x) const override { return x + bias; }
};
struct negate final : rule {
  [[nodiscard]] int apply(int x) const override { return -x; }
};

} // namespace

int tripled_in_file(int x) { return 3 * x; }
[[reach::kernel]] void store_tripled(int x, int* to) { *to = tripled_in_library(x); }
bool is_even(int n) { return n == 0 || is_odd(n - 1); }
void set_bias(int value) { bias = value; }

std::unique_ptr<rule> make_rule(int n) {
  if (n % 3 == 0)
    return std::make_unique<negate>();
  return std::make_unique<add_bias>();
}
