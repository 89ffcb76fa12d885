// What kernels use: views as arguments, group operations, loops, vectors and small floats.
#undef NDEBUG
#include "views/support.hpp"

namespace {

DEVICE_SUITE(in_kernels);

TEST_P(in_kernels, an_index_out_of_bounds_is_a_kernel_error) {
  reach::buffer<int> a(q, 20);
  q.launch(5, [](auto v) { v(1, reach::global_id()) = 1; }, nd::view(a.data(), 3, 4));
  const reach::kernel_error failure = next_failure();
  EXPECT_THAT(failure.what(), testing::HasSubstr("out of bounds"));
  EXPECT_EQ(failure.item(), 4);
  EXPECT_EQ(q.read(a)[8], 0);
}

TEST_P(in_kernels, views_of_local_memory_and_slices_made_there) {
  reach::buffer a(q, counting<int>(6));
  const auto transpose = [](auto v) {
    const auto staged = nd::view(reach::local_ptr<int>(reach::local<int[6]>()), nd::fixed<2>, nd::fixed<3>);
    staged.element(reach::local_id()) = v(nd::range(0, 6))[reach::local_id()];
    reach::barrier();
    v[reach::local_id()] = nd::transposed(staged).element(reach::local_id());
  };
  q.launch(reach::grid(6, 6), transpose, nd::view(reach::global_ptr<int>(a.data()), 6));
  EXPECT_THAT(q.read(a), testing::ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST_P(in_kernels, group_operations_follow_the_order_of_items) {
  dice random;
  for (const std::size_t size : {1, 7, 32, 100, 256, 600}) {
    mirrored a(q, random_maps(random, 2 * size));
    using results = std::array<unsigned, 4>;
    reach::buffer<results> found(q, 2 * size);
    q.launch(reach::grid(2 * size, size), [in = a.device.data(), out = found.data()] {
      const unsigned own = in[reach::global_id()];
      out[reach::global_id()] = {reach::group_reduce(own, compose()), reach::group_inclusive_scan(own, compose()),
                                 reach::group_exclusive_scan(own, 0x30005, compose()),
                                 reach::group_broadcast(own, reach::local_size() / 2)};
    });
    std::vector<results> expected;
    for (auto first = a.host.begin(); first != a.host.end(); first += size) {
      const auto fold = [&](std::size_t count) { return std::accumulate(first + 1, first + count, *first, compose()); };
      for (std::size_t i = 0; i != size; ++i)
        expected.push_back(
            {fold(size), fold(i + 1), std::accumulate(first, first + i, 0x30005U, compose()), first[size / 2]});
    }
    ASSERT_EQ(q.read(found), expected) << size;
  }
}

TEST_P(in_kernels, subgroup_scans_count_the_lanes_that_take_part) {
  reach::buffer<int> right(q, 128);
  q.launch(reach::grid(128, 128), [out = right.data()] {
    if (reach::local_id() % 3 == 0)
      return;
    const std::uint64_t lanes = reach::subgroup_ballot(true);
    const int lower = std::popcount(lanes & ((1ULL << reach::subgroup_lane()) - 1));
    const std::array found{reach::subgroup_inclusive_scan(1), reach::subgroup_exclusive_scan(2, 5),
                           static_cast<int>(reach::subgroup_broadcast(reach::subgroup_lane()))};
    out[reach::local_id()] = found == std::array{lower + 1, 5 + (2 * lower), std::countr_zero(lanes)} ? 1 : 0;
  });
  EXPECT_EQ(q.read(right), nd::to_vector(nd::as<int>(nd::iota(128) % 3 != 0)));
}

/// The second loop over a tile reads what other items wrote in the first.
[[reach::kernel]] void mirror_tiles(nd::view_of<int, 1> scratch, nd::view_of<int, 1> out) {
  for (const reach::tile part : reach::tiles(out.size(), 50)) {
    for (const std::size_t i : part)
      scratch(i) = static_cast<int>(i);
    for (const std::size_t i : reach::items(part.size))
      out(part.first + i) = scratch(part.first + part.size - 1 - i);
  }
}

TEST_P(in_kernels, loops_give_one_result_for_any_launch_and_for_none) {
  std::vector<int> scratch(333), serial(333);
  mirror_tiles(nd::view(scratch), nd::view(serial));
  EXPECT_EQ(serial[1], 48);
  EXPECT_EQ(serial[332], 300);
  for (const reach::grid& launch : {reach::grid(1, 1), reach::grid(96, 32), reach::grid({16, 12}, {8, 4})}) {
    reach::buffer<int> a(q, 333), b(q, 333);
    q.launch<mirror_tiles>(launch, nd::view(a), nd::view(b));
    EXPECT_EQ(q.read(b), serial);
  }
}

TEST_P(in_kernels, loops_over_several_dimensions) {
  reach::buffer<int> a(q, 120);
  const auto number = [](auto v) {
    for (const auto [x, y] : reach::groups(3, 2))
      for (const auto [i, j] : reach::items(5, 4))
        v(y, x, j, i) += static_cast<int>((60 * y) + (20 * x) + (5 * j) + i);
  };
  q.launch(reach::grid(28, 7), number, nd::view(a, 2, 3, 4, 5));
  EXPECT_EQ(q.read(a), counting<int>(120));
}

TEST_P(in_kernels, vectors_and_small_floats_compute_as_on_the_host) {
  expect_as_on_host(500, [](std::size_t i) {
    const auto x = static_cast<float>(i);
    const reach::float3 normal = cross(reach::float3{x, 1, 2}, reach::float3{3, x, 4} * 2);
    const reach::half h = (reach::half(x) / reach::half(7)) + reach::half(1);
    const reach::bfloat16 b = reach::bfloat16(x) * reach::bfloat16(0.3);
    return reach::float4{dot(normal, {1, 2, 3}), h, b, normal[i % 3]} - reach::float4{1, 0, 0, 0};
  });
}

} // namespace
