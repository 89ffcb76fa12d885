// assign and each, against plain loops.
#include "views/support.hpp"

namespace {

DEVICE_SUITE(elementwise);

template <class T>
void check_random_assignments(reach::queue& q, int rounds) {
  dice random;
  for (int round = 0; round != rounds; ++round) {
    const auto sizes = random.shape();
    auto stretched = sizes;
    stretched[random.below(3)] = round % 2 == 0 ? 1 : 0;
    const auto to = random.layout(sizes);
    const auto left = random.layout(sizes);
    const auto right = random.layout(round % 2 == 0 ? stretched : sizes);
    mirrored a(q, random.values<T>(left.span, 100));
    mirrored b(q, random.values<T>(right.span, 100));
    mirrored c(q, random.values<T>(to.span, 100));
    reach::assign(q, to.over(c.device.data()), (2 * left.over(a.device.data())) + right.over(b.device.data()));
    for_each_index(sizes, [&](auto i, auto j, auto k) {
      const T other = right.over(b.host.data())(i % right.sizes[0], j % right.sizes[1], k % right.sizes[2]);
      to.over(c.host.data())(i, j, k) = static_cast<T>((2 * left.over(a.host.data())(i, j, k)) + other);
    });
    ASSERT_EQ(q.read(c.device), c.host) << "round " << round; // Which shows that the gaps are untouched, too.
  }
}

TEST_P(elementwise, any_layout_of_floats) { check_random_assignments<float>(q, 120); }
TEST_P(elementwise, any_layout_of_bytes) { check_random_assignments<std::uint8_t>(q, 60); }

TEST_P(elementwise, overlapping_views_read_everything_first) {
  constexpr std::size_t n = 70;
  mirrored a(q, counting<int>(n * n));
  const auto v = nd::view(a.device, n, n);
  const auto before = nd::view(a.host, n, n);
  const auto expect = [&](const auto& source, const auto& expected) {
    q.write(a.device, a.host);
    reach::assign(q, v, source);
    EXPECT_EQ(q.read(a.device), nd::to_vector(expected));
  };
  expect(nd::transposed(v), nd::transposed(before));
  expect(nd::reversed<0, 1>(v), nd::reversed<0, 1>(before));
  expect(nd::broadcast(v(nd::all, 3), n, n), nd::broadcast(before(nd::all, 3), n, n));
  expect(nd::generate([v](std::size_t i, std::size_t j) { return v(j, i); }, n, n), nd::transposed(before));
}

TEST_P(elementwise, windows_match_plain_loops) {
  dice random;
  const auto weigh = [](auto window) {
    int sum = 0;
    for (int i = 0; i != 2; ++i)
      for (int j = 0; j != 3; ++j)
        sum += ((3 * i) + j + 1) * window(i, j, j % 2);
    return sum;
  };
  for (int round = 0; round != 30; ++round) {
    const auto sizes = random.shape();
    const auto from = random.layout({sizes[0] + 1, sizes[1] + 2, sizes[2] + 1});
    mirrored a(q, random.values<int>(from.span, 100));
    reach::buffer<int> result(q, sizes[0] * sizes[1] * sizes[2]);
    // Reversed windows do not slide, and must not be taken from a strip.
    const auto windows = nd::strided<0>(nd::windows<2, 3, 2>(from.over(a.device.data())), round % 4 == 0 ? -1 : 1);
    reach::assign(q, nd::view(result.data(), sizes), nd::map(windows, weigh));
    std::vector<int> expected;
    for_each_index(sizes, [&](auto i, auto j, auto k) {
      const std::size_t layer = round % 4 == 0 ? sizes[0] - 1 - i : i;
      expected.push_back(weigh([&](int x, int y, int z) { return from.over(a.host.data())(layer + x, j + y, k + z); }));
    });
    ASSERT_EQ(q.read(result), expected) << "round " << round;
  }
}

TEST_P(elementwise, strides_past_2_to_the_32) {
  const auto corner = nd::iota(3, 70, 1L << 33)(nd::all, nd::range(0, 69), nd::range(0, 50));
  const auto copy = reach::evaluate(q, corner).read(q);
  EXPECT_EQ(nd::to_vector(copy.view()), nd::to_vector(corner));
}

TEST_P(elementwise, memory_past_2_to_the_32) {
  if (info().is_gpu == 0)
    GTEST_SKIP() << "it needs 4 GiB";
  constexpr long side = 65600;
  reach::buffer<std::uint8_t> bytes(q, side * side, reach::uninitialized);
  reach::assign(q, nd::reversed<1>(nd::view(bytes, side, side)), nd::iota(side, side) % 251);
  EXPECT_EQ(reach::reduce(q, nd::view(bytes, side, side) == nd::reversed<1>(nd::iota(side, side)) % 251, 0L),
            side * side);
}

TEST_P(elementwise, writes_through_zips_and_bits) {
  reach::buffer a(q, std::vector{1, 2, 3});
  reach::buffer b(q, std::vector{4, 5, 6});
  reach::assign(q, nd::zip(nd::view(a), nd::view(b)), nd::zip(nd::view(b), nd::view(a)));
  EXPECT_THAT(q.read(a), testing::ElementsAre(4, 5, 6));
  EXPECT_THAT(q.read(b), testing::ElementsAre(1, 2, 3));

  reach::buffer<unsigned> words(q, 1000);
  reach::assign(q, nd::bits(nd::view(words)), nd::iota(32000) % 4 == 1);
  EXPECT_THAT(q.read(words), testing::Each(0x22222222U));
}

TEST_P(elementwise, each_visits_every_index_once) {
  mirrored a(q, std::vector<int>(37 * 301, 1));
  const auto add = [](int& element, std::ptrdiff_t amount) { element += static_cast<int>(amount); };
  reach::each(q, add, nd::transposed(nd::view(a.device, 37, 301)), nd::transposed(nd::iota(37, 301)));
  EXPECT_EQ(q.read(a.device), counting<int>(37 * 301, 1));
  EXPECT_THAT([&] { reach::each(q, add, nd::view(a.device, 37, 301), nd::iota(301, 37)); },
              refuses("(37, 301)", "(301, 37)"));
}

TEST_P(elementwise, bad_shapes_are_errors_and_empty_ones_are_not) {
  reach::device_array<int, 2> a(q, {3, 4});
  EXPECT_THAT([&] { reach::assign(q, a.view(), nd::transposed(a.view())); }, refuses("(4, 3)", "(3, 4)"));
  EXPECT_THAT([&] { reach::assign(q, nd::broadcast(a.view()[0], 3, 4), a.view()); }, refuses("repeats", "axis 0"));
  reach::assign(q, a.view(), 7);
  reach::assign(q, a.view()(nd::all, nd::range(2, 2)), 8);

  const auto copy = reach::evaluate(q, a.view()).read(q);
  EXPECT_EQ(nd::to_vector(copy.view()), std::vector<int>(12, 7));
}

} // namespace
