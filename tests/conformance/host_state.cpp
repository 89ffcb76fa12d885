// What kernels see of the host's globals, objects and functions, and what they give back.
#include "support/device_test.hpp"

#include <array>
#include <cstdio>
#include <memory>

int setting = 1;
const int* pointer_to_setting = &setting;
int* pointer_to_heap = nullptr;

namespace {

DEVICE_SUITE(host_state);
using testing::ElementsAre;

const std::array<int, 4> table = [] {
  const volatile int start = 10;
  return std::array{+start, start + 1, start + 2, start + 3};
}();

TEST_P(host_state, a_global_has_its_value_at_the_launch) {
  reach::buffer<int> out(q, 3);
  for (int round = 0; round < 3; ++round) {
    setting = round + 2;
    q.launch(1, [](int* to) { *to = setting; }, out.data() + round);
  }
  setting = 0;
  EXPECT_THAT(q.read(out), ElementsAre(2, 3, 4));
}

TEST_P(host_state, a_table_filled_at_start_up) {
  EXPECT_THAT(evaluate(4, [](std::size_t i) { return table[i]; }), ElementsAre(10, 11, 12, 13));
}

TEST_P(host_state, a_globals_pointer_to_another_global) {
  setting = 21;
  EXPECT_THAT(evaluate(1, [](std::size_t /*i*/) { return setting + *pointer_to_setting; }), ElementsAre(42));
}

TEST_P(host_state, a_globals_pointer_to_a_buffer_or_to_host_memory) {
  const auto follow = [&] { return evaluate(1, [](std::size_t /*i*/) { return *pointer_to_heap; }); };
  reach::buffer<int> on_device(q, std::vector{8});
  pointer_to_heap = on_device.data();
  EXPECT_THAT(follow(), ElementsAre(8));
  const auto on_host = std::make_unique<int>(9);
  pointer_to_heap = on_host.get();
  if (info().is_host != 0)
    EXPECT_THAT(follow(), ElementsAre(9));
  else
    EXPECT_THAT(follow, refuses("'pointer_to_heap'", "host memory"));
}

TEST_P(host_state, a_write_that_only_shows_at_run_time) {
  reach::buffer<int> out(q, 1);
  setting = 5;
  q.parallel_for(2, [to = out.data()](std::size_t i) { *std::array{to, &setting}[i] = 6; });
  EXPECT_EQ(next_failure().kind(), reach::failure::global_write);
  EXPECT_EQ(setting, 5);
}

struct shape {
  virtual ~shape() = default;
  [[nodiscard]] virtual int area() const = 0;
};
struct square final : shape {
  explicit square(int side) : side(side) {}
  [[nodiscard]] int area() const override { return side * side; }
  int side;
};
struct line final : shape {
  [[nodiscard]] int area() const override { return 0; }
};

TEST_P(host_state, virtual_calls_on_objects_that_the_host_built) {
  reach::buffer<std::array<std::uint64_t, 2>> storage(q, 2, reach::memory::unified);
  const std::array<const shape*, 2> shapes{new (storage.data()) square(3), new (storage.data() + 1) line};
  EXPECT_THAT(evaluate(2, [shapes](std::size_t i) { return shapes[i]->area(); }), ElementsAre(9, 0));
  EXPECT_THAT(evaluate(1, [passed = square(4)](std::size_t /*i*/) { return static_cast<const shape&>(passed).area(); }),
              ElementsAre(16));
}

long twice(long x) { return 2 * x; }
long negated(long x) { return -x; }
long only_for_the_host(long x) { return std::ftell(stdin) + x; }

TEST_P(host_state, function_pointers_as_arguments) {
  reach::buffer<long> out(q, 1);
  const auto apply = [&](long (*function)(long)) {
    q.launch(1, [](long (*f)(long), long* to) { *to = f(7); }, function, out.data());
  };
  apply(twice);
  EXPECT_THAT(q.read(out), ElementsAre(14));
  apply(negated);
  EXPECT_THAT(q.read(out), ElementsAre(-7));
  apply(only_for_the_host);
  EXPECT_EQ(next_failure().kind(), reach::failure::unknown_callee);
}

TEST_P(host_state, printf_reaches_stdout) {
  testing::internal::CaptureStdout();
  q.parallel_for(1, [](std::size_t i) {
    std::printf("%zu|%5.2f|%-4s|%c|%*d|%Lg|%%\n", i + 7, 3.14159, "ab", 'x', 3, -1, 0.5L);
    std::puts("end");
  });
  q.wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7| 3.14|ab  |x| -1|0.5|%\nend\n");
}

TEST_P(host_state, a_million_items_each_use_a_vector) {
  const auto total = [](std::size_t i) {
    std::vector<std::size_t> values;
    while (values.size() <= i % 9)
      values.push_back(i + values.size());
    return std::accumulate(values.begin(), values.end(), std::size_t{0});
  };
  expect_as_on_host(1000000, total);
}

TEST_P(host_state, the_heap_outlives_a_launch) {
  reach::buffer<std::size_t*> blocks(q, 1000);
  q.parallel_for(1000, [to = blocks.data()](std::size_t i) { to[i] = new std::size_t(i); });
  q.wait();
  const auto take = [from = blocks.data()](std::size_t i) { return *std::unique_ptr<std::size_t>(from[i]); };
  EXPECT_EQ(evaluate(1000, take), counting<std::size_t>(1000));
}

} // namespace
