#include "conformance/other_files/declarations.hpp"
#include "support/device_test.hpp"

namespace {

DEVICE_SUITE(linking);
using testing::ElementsAre;

TEST_P(linking, a_function_from_another_file) {
  EXPECT_THAT(evaluate(1, [](std::size_t /*i*/) { return tripled_in_file(14); }), ElementsAre(42));
}

TEST_P(linking, a_function_from_a_static_library) {
  EXPECT_THAT(evaluate(1, [](std::size_t /*i*/) { return tripled_in_library(14); }), ElementsAre(42));
}

TEST_P(linking, a_kernel_from_another_file) {
  reach::buffer<int> out(q, 1);
  q.launch<store_tripled>(1, 14, out.data());
  EXPECT_THAT(q.read(out), ElementsAre(42));
}

TEST_P(linking, ordinary_cxx_across_files) {
  for (const int bias : {3, 4}) {
    set_bias(bias);
    expect_as_on_host(12, [](std::size_t i) {
      const auto n = static_cast<int>(i);
      try {
        return make_rule(n)->apply(is_even(n) ? checked(n) : chosen_function(n)(n));
      } catch (const std::range_error&) {
        return -1;
      }
    });
  }
}

} // namespace
