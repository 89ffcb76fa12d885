// Sorting and compaction, against the standard library.
#include "views/support.hpp"

namespace {

DEVICE_SUITE(sorting);

template <class Key, class Less, class... Given>
void check_stable_sorts(reach::queue& q, std::size_t spread, Less less, Given... given) {
  dice random;
  for (const std::size_t size : {0, 1, 2, 100, 4096, 4097, 140001}) {
    mirrored keys(q, random.values<Key>(size, spread, -1000));
    mirrored order(q, counting<int>(size));
    reach::sort_by_key(q, nd::view(keys.device), nd::view(order.device), given...);
    const auto unsorted = keys.host;
    std::ranges::sort(
        order.host, [&](int a, int b) { return unsorted[a] == unsorted[b] ? a < b : less(unsorted[a], unsorted[b]); });
    std::ranges::sort(keys.host, less);
    ASSERT_EQ(q.read(keys.device), keys.host) << size;
    ASSERT_EQ(q.read(order.device), order.host) << size;
  }
}

TEST_P(sorting, by_key_is_stable) {
  check_stable_sorts<long>(q, 3000, std::less<>());
  check_stable_sorts<long>(q, 1UL << 62U, std::less<>());
}

TEST_P(sorting, with_a_comparison) { check_stable_sorts<long>(q, 3000, std::greater<>(), std::greater<>()); }

TEST_P(sorting, floats_in_a_strided_view_with_nans_last) {
  reach::buffer a(q, std::vector<float>{2, 9, NAN, 9, 0.0F, 9, -INFINITY, 9, -0.0F, 9, -1.5F, 9, INFINITY});
  reach::sort(q, nd::strided<0>(nd::view(a), 2));
  const auto result = q.read(a);
  EXPECT_THAT(result, testing::ElementsAre(-INFINITY, 9, -1.5F, 9, 0, 9, 0, 9, 2, 9, INFINITY, 9, testing::IsNan()));
  EXPECT_TRUE(std::signbit(result[6])) << "the zeros are equal, so they keep their order";
}

TEST_P(sorting, copy_if_keeps_the_order_even_in_place) {
  const auto is_kept = [](int value) { return value % 3 == 0; };
  for (const std::size_t size : {0, 1, 5000, 140001}) {
    mirrored a(q, dice().values<int>(size, 1000));
    reach::buffer<int> b(q, size);
    std::erase_if(a.host, std::not_fn(is_kept));
    for (reach::buffer<int>* to : {&b, &a.device}) {
      ASSERT_EQ(reach::copy_if(q, nd::view(*to), nd::view(a.device), is_kept), a.host.size());
      auto result = q.read(*to);
      result.resize(a.host.size());
      ASSERT_EQ(result, a.host);
    }
  }
  reach::buffer<int> zeros(q, 10);
  reach::buffer<int> small(q, 4);
  EXPECT_THAT([&] { reach::copy_if(q, nd::view(small), nd::view(zeros), is_kept); }, refuses("(10)", "(4)"));
}

TEST_P(sorting, reduce_by_key_combines_each_run_in_order) {
  dice random;
  std::vector<int> keys, unique;
  std::vector<unsigned> totals;
  const auto values = random_maps(random, 140001);
  for (const unsigned value : values) {
    if (keys.empty() || random.below(keys.size() < 9000 ? 3 : 20000) == 0) {
      unique.push_back(static_cast<int>(unique.size() % 5));
      totals.push_back(value);
    } else {
      totals.back() = compose()(totals.back(), value);
    }
    keys.push_back(unique.back());
  }
  const reach::buffer on_device(q, keys);
  const reach::buffer values_on_device(q, values);
  reach::buffer<int> keys_out(q, unique.size());
  reach::buffer<unsigned> totals_out(q, unique.size());
  EXPECT_EQ(reach::reduce_by_key(q, nd::view(keys_out), nd::view(totals_out), nd::view(on_device),
                                 nd::view(values_on_device), compose()),
            unique.size());
  EXPECT_EQ(q.read(keys_out), unique);
  EXPECT_EQ(q.read(totals_out), totals);
}

} // namespace
