#undef NDEBUG
#include "support/device_test.hpp"

#include <array>
#include <cassert>
#include <sstream>

namespace {

DEVICE_SUITE(failures);
using testing::EndsWith;
using testing::HasSubstr;

TEST_P(failures, a_throw_before_a_barrier) {
  reach::buffer<int> out(q, 128);
  const unsigned line = __LINE__ + 3;
  q.parallel_for({128, 64}, [to = out.data()](std::size_t i) {
    if (i == 70)
      throw std::invalid_argument("seventy");
    reach::barrier();
    to[i] = 1;
  });
  const reach::kernel_error failure = next_failure();
  EXPECT_EQ(failure.kind(), reach::failure::exception);
  EXPECT_EQ(failure.exception_type(), "std::invalid_argument");
  EXPECT_EQ(failure.message(), "seventy");
  EXPECT_THAT(failure.file(), EndsWith("failures.cpp"));
  EXPECT_EQ(failure.line(), line);
  EXPECT_EQ(failure.item(), 70);
  std::vector expected(128, 1);
  expected[70] = 0;
  EXPECT_EQ(q.read(out), expected);
}

TEST_P(failures, an_assertion_between_barriers_in_a_loop) {
  q.parallel_for({{16, 16}, {8, 8}}, [rounds = 4](std::size_t x, std::size_t y) {
    for (int round = 0; round < rounds; ++round) {
      reach::barrier();
      assert(x != 9 || y != 3 || round != 2);
    }
  });
  const reach::kernel_error failure = next_failure();
  EXPECT_EQ(failure.kind(), reach::failure::assertion);
  EXPECT_THAT(failure.what(), HasSubstr("x != 9 || y != 3 || round != 2 [item (9, 3, 0)"));
  expect_usable();
}

TEST_P(failures, abort_in_every_item) {
  q.parallel_for(10000, [](std::size_t /*i*/) { std::abort(); });
  EXPECT_EQ(next_failure().kind(), reach::failure::abort);
  expect_usable();
}

TEST_P(failures, in_the_standard_library) {
  reach::buffer<int> out(q, 5);
  q.parallel_for(5, [values = std::array{1, 2, 3, 4}, to = out.data()](std::size_t i) { to[i] = values.at(i); });
  const reach::kernel_error failure = next_failure();
  EXPECT_EQ(failure.exception_type(), "std::out_of_range");
  EXPECT_THAT(failure.file(), EndsWith("failures.cpp"));
  EXPECT_EQ(failure.item(), 4);
}

TEST_P(failures, a_message_from_a_stream) {
  const auto check = [](std::size_t i) {
    if (i > 5) {
      std::ostringstream text;
      text << "bad value " << i;
      throw std::runtime_error(text.str());
    }
    return i;
  };
  expect_as_on_host(6, check);
  q.parallel_for(7, check);
  EXPECT_EQ(next_failure().exception_type(), "std::runtime_error");
}

TEST_P(failures, an_exhausted_heap) {
  reach::buffer<char*> out(q, 1);
  q.launch(1, [](std::size_t bytes, char** to) { *to = new char[bytes]; }, std::size_t{1} << 40U, out.data());
  EXPECT_EQ(next_failure().kind(), reach::failure::heap_exhausted);
  expect_usable();
}

std::size_t descend(std::size_t depth) { return depth == 0 ? 1 : (descend(depth - 1) * 3) ^ depth; }

TEST_P(failures, too_deep_a_recursion) {
  expect_as_on_host(4, [](std::size_t i) { return descend(i * 3000); });
  reach::buffer<std::size_t> out(q, 1);
  q.launch(1, [](std::size_t depth, std::size_t* to) { *to = descend(depth); }, std::size_t{1} << 40U, out.data());
  EXPECT_EQ(next_failure().kind(), reach::failure::stack_overflow);
  expect_usable();
}

TEST_P(failures, are_reported_once_and_on_their_own_queue) {
  reach::queue other(q.device());
  q.parallel_for(1, [](std::size_t /*i*/) { throw 1; });
  EXPECT_NO_THROW(other.wait());
  EXPECT_EQ(next_failure().exception_type(), "int");
  EXPECT_NO_THROW(q.wait());
}

} // namespace
