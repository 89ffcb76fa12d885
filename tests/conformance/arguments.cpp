#include "support/device_test.hpp"

#include <Eigen/Core>

#include <array>
#include <bit>
#include <ranges>
#include <tuple>
#include <variant>

namespace {

DEVICE_SUITE(arguments);
using testing::ElementsAre;

struct two_doubles {
  double first, second;
};
struct two_floats {
  float first, second;
};
struct three_chars {
  char first, second, third;
};

[[reach::kernel]] void small_structs(two_doubles a, int b, two_floats c, three_chars d, double* out) {
  for (const double each :
       {a.first, a.second, 1.0 * b, 1.0 * c.first, 1.0 * c.second, 1.0 * d.first, 1.0 * d.second, 1.0 * d.third})
    *out++ = each;
}

TEST_P(arguments, structs_that_the_host_passes_in_registers) {
  reach::buffer<double> out(q, 8);
  q.launch<small_structs>(1, two_doubles{1.5, 2.5}, 7, two_floats{3.5F, 4.5F}, three_chars{1, 2, 3}, out.data());
  EXPECT_THAT(q.read(out), ElementsAre(1.5, 2.5, 7, 3.5, 4.5, 1, 2, 3));
}

TEST_P(arguments, every_byte_of_a_union) {
  union either {
    struct {
      int number;
      int* pointer;
    } padded;
    int words[4];
  };
  const either value{.words = {1, 2, 3, 4}};
  EXPECT_THAT(evaluate(4, [value](std::size_t i) { return value.words[i]; }), ElementsAre(1, 2, 3, 4));
  const std::variant<std::pair<char, double>, std::array<int, 4>> variant = std::array{5, 6, 7, 8};
  EXPECT_THAT(evaluate(4, [variant](std::size_t i) { return std::get<1>(variant)[i]; }), ElementsAre(5, 6, 7, 8));
}

template <std::size_t Alignment>
struct alignas(Alignment) aligned {
  int value;
};

template <std::size_t Alignment>
[[reach::kernel]] void between(char before, aligned<Alignment> middle, int after, std::uintptr_t* out) {
  const volatile auto address = reinterpret_cast<std::uintptr_t>(&middle);
  out[0] = static_cast<unsigned char>(before);
  out[1] = middle.value;
  out[2] = after;
  out[3] = address % Alignment;
}

TEST_P(arguments, alignment) {
  reach::buffer<std::uintptr_t> out(q, 4);
  q.launch<between<16>>(1, 'a', aligned<16>{2}, 3, out.data());
  EXPECT_THAT(q.read(out), ElementsAre('a', 2, 3, 0));
  q.launch<between<64>>(1, 'b', aligned<64>{4}, 5, out.data());
  EXPECT_THAT(q.read(out), ElementsAre('b', 4, 5, 0));
}

struct empty {};
struct overlapping {
  [[no_unique_address]] empty nothing;
  int value;
};
struct pointers {
  const int* from;
  int* to;
};

[[reach::kernel]] void odd_ones(bool flag, signed char small, empty /*nothing*/, overlapping shared,
                                std::array<int, 4096> large, pointers both) {
  for (const int each : {flag ? 1 : 0, int{small}, shared.value, large[0], large[both.from[0]]})
    *both.to++ = each;
}

TEST_P(arguments, small_empty_and_large) {
  std::array<int, 4096> large{};
  std::iota(large.begin(), large.end(), 100);
  const reach::buffer<int> index(q, std::vector{4095});
  reach::buffer<int> out(q, 5);
  q.launch<odd_ones>(1, true, -7, empty{}, overlapping{{}, 9}, large, pointers{index.data(), out.data()});
  large.fill(0); // The launch has its own copy.
  EXPECT_THAT(q.read(out), ElementsAre(1, -7, 9, 100, 4195));
}

TEST_P(arguments, types_that_are_not_trivially_copyable) {
  const std::pair pair(1, 2.5);
  const std::tuple tuple('\3', 4.5F, 5L);
  const Eigen::Vector3d vector(1, 2, 3);
  const auto view = std::views::iota(0, 9) | std::views::transform([scale = 3](int i) { return scale * i; });
  expect_as_on_host(3, [pair, tuple, vector, view](std::size_t i) {
    return pair.second + std::get<1>(tuple) + vector[static_cast<int>(i)] + view[static_cast<int>(i)];
  });
  reach::buffer<double> out(q, 1);
  q.launch(
      1, [](auto a, auto b, auto c, auto d, double* to) { *to = a.first + std::get<0>(b) + c.sum() + d[2]; }, pair,
      tuple, vector, view, out.data());
  EXPECT_THAT(q.read(out), ElementsAre(16));
}

TEST_P(arguments, each_item_may_change_its_own_copy) {
  reach::buffer<std::size_t> out(q, 100);
  q.launch(
      100,
      [](std::array<std::size_t, 8> own, std::size_t* to) {
        const std::size_t i = reach::global_id();
        own[i % 8] += i;
        to[i] = std::accumulate(own.begin(), own.end(), std::size_t{0});
      },
      std::array<std::size_t, 8>{}, out.data());
  EXPECT_EQ(q.read(out), counting<std::size_t>(100));
}

#if REACH_HAS_PLUGIN
TEST_P(arguments, an_object_that_points_into_itself_is_refused) {
  struct {
    int storage[4];
    int* cursor;
  } inside{};
  inside.cursor = inside.storage;
  EXPECT_THAT([&] { q.launch(1, [](decltype(inside) text) { *text.cursor = 1; }, inside); },
              refuses("'text.cursor'", "store an index"));
  expect_usable();
}

TEST_P(arguments, a_host_pointer_is_refused_by_other_devices) {
  std::vector<int> on_host(1);
  const auto launch = [&] { q.parallel_for(1, [target = on_host.data()](std::size_t i) { target[i] = 1; }); };
  if (info().is_host != 0) {
    launch();
    q.wait();
    EXPECT_EQ(on_host[0], 1);
  } else {
    EXPECT_THAT(launch, refuses("capture 'target'", "host memory", "reach::buffer"));
    expect_usable();
  }
}
#endif

} // namespace
