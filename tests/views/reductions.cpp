// Reductions, scans and histograms, against plain loops.
#include "views/support.hpp"

namespace {

DEVICE_SUITE(reductions);

template <class Operation>
void check_random_reductions(reach::queue& q, Operation operation) {
  dice random;
  for (int round = 0; round != 60; ++round) {
    const auto from = random.layout(random.shape());
    mirrored a(q, random_maps(random, from.span));
    constexpr unsigned initial = 0x30005;
    unsigned total = initial;
    std::vector<unsigned> by_column(from.sizes[1], initial);
    for_each_index(from.sizes, [&](auto i, auto j, auto k) {
      total = operation(total, from.over(a.host.data())(i, j, k));
      by_column[j] = operation(by_column[j], from.over(a.host.data())(i, j, k));
    });
    ASSERT_EQ(reach::reduce(q, from.over(a.device.data()), initial, operation), total) << "round " << round;
    reach::buffer<unsigned> columns(q, by_column.size());
    reach::reduce_along<0, 2>(q, nd::view(columns), from.over(a.device.data()), initial, operation);
    ASSERT_EQ(q.read(columns), by_column) << "round " << round;
  }
}

TEST_P(reductions, sums_in_any_layout) { check_random_reductions(q, std::plus<>()); }
TEST_P(reductions, other_operations_keep_their_order) { check_random_reductions(q, compose()); }

TEST_P(reductions, floats_are_accurate_and_repeat_their_bits) {
  const auto v = nd::random_uniform(1, 1000003);
  const float first = reach::reduce(q, v, 0.0F);
  EXPECT_NEAR(first, std::accumulate(v.begin(), v.end(), 0.0), 2.0);
  for (int round = 0; round != 5; ++round)
    EXPECT_EQ(reach::reduce(q, v, 0.0F), first);
}

TEST_P(reductions, more_than_2_to_the_32_elements) {
  if (info().is_gpu == 0 && GetParam() != "host")
    GTEST_SKIP() << "too slow here";
  constexpr std::uint64_t n = (1ULL << 32U) + 12345;
  EXPECT_EQ(reach::reduce(q, nd::iota<std::uint64_t>(n), std::uint64_t{0}), (n - 1) / 2 * n);
}

TEST_P(reductions, empty_overlapping_and_mismatched) {
  reach::buffer a(q, counting<unsigned>(6));
  const auto v = nd::view(a, 1, 2, 3);
  EXPECT_EQ(reach::reduce(q, v(nd::range(0, 0)), 9U, std::plus<>()), 9U);
  EXPECT_THAT(([&] { reach::reduce_along<0, 2>(q, nd::view(a), v, 0U, std::plus<>()); }), refuses("(2)", "(6)"));
  reach::reduce_along<0, 2>(q, nd::view(a.data() + 3, 2), v, 0U, std::plus<>());
  reach::reduce_along<0, 2>(q, nd::view(a.data(), 2), v(nd::range(0, 0)), 9U, std::plus<>());
  EXPECT_THAT(q.read(a), testing::ElementsAre(9, 9, 2, 3, 12, 5));
}

TEST_P(reductions, argmax_finds_the_first_best_or_nan) {
  mirrored a(q, dice().values<float>(300 * 500, 50));
  const auto v = nd::transposed(nd::view(a.device, 500, 300));
  const auto elements = nd::to_vector(nd::transposed(nd::view(a.host, 500, 300)));
  EXPECT_EQ(reach::argmax(q, v), std::ranges::max_element(elements) - elements.begin());
  q.fill(a.device.data() + (7 * 300) + 200, NAN, 1);
  EXPECT_EQ(reach::argmax(q, v), (200 * 500) + 7);
  EXPECT_THAT([&] { reach::argmax(q, v(nd::range(0, 0))); }, refuses("no elements"));
}

template <class T, class Operation>
void check_scans(reach::queue& q, Operation operation) {
  dice random;
  for (const std::size_t size : {0, 1, 5, 127, 4096, 8192, 8193, 65537, 700001}) {
    const auto maps = random_maps(random, size + 1);
    mirrored a(q, std::vector<T>(maps.begin(), maps.end()));
    mirrored b(q, a.host);
    const std::size_t offset = size % 2;
    reach::inclusive_scan(q, nd::view(b.device.data(), size), nd::view(a.device.data() + offset, size), operation);
    std::inclusive_scan(a.host.begin() + offset, a.host.begin() + offset + size, b.host.begin(), operation);
    ASSERT_EQ(q.read(b.device), b.host) << size;
    // In place, or overlapping by all but one.
    reach::exclusive_scan(q, nd::view(a.device.data() + offset, size), nd::view(a.device.data(), size), 0x30005,
                          operation);
    T running = 0x30005;
    for (std::size_t i = 0; i != size; ++i)
      a.host[i + offset] = std::exchange(running, operation(running, maps[i]));
    ASSERT_EQ(q.read(a.device), a.host) << size;
  }
}

TEST_P(reductions, scans_keep_their_order) { check_scans<unsigned>(q, compose()); }
TEST_P(reductions, scans_of_wide_elements) { check_scans<std::uint64_t>(q, compose()); }

template <class T>
void check_histograms(reach::queue& q) {
  dice random;
  for (const std::size_t bins : {1, 10, 256, 1000, 8192, 20000}) {
    const auto from = random.layout(bins == 256 ? nd::shape<3>{1, 300, 1001} : random.shape());
    mirrored a(q, random.values<T>(from.span, bins + 4, -2));
    mirrored counts(q, std::vector<int>(bins, 7));
    reach::histogram(q, nd::view(counts.device), from.over(a.device.data()));
    counts.host.assign(bins, 0);
    for (const T bin : from.over(a.host.data())) {
      if (bin >= 0 && std::cmp_less(bin, bins))
        ++counts.host[static_cast<std::make_unsigned_t<T>>(bin)];
    }
    ASSERT_EQ(q.read(counts.device), counts.host) << bins;
  }
}

TEST_P(reductions, histograms_ignore_what_has_no_bin) {
  check_histograms<short>(q);
  check_histograms<signed char>(q);
}

} // namespace
