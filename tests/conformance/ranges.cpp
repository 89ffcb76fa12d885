#include "support/device_test.hpp"

#include <array>
#include <atomic>

namespace {

DEVICE_SUITE(ranges);
using testing::Each;
using testing::ElementsAre;

[[reach::kernel]] void visit(unsigned* visits) {
  const std::size_t row = (reach::global_id(2) * reach::global_size(1)) + reach::global_id(1);
  std::atomic_ref(visits[(row * reach::global_size(0)) + reach::global_id(0)]).fetch_add(1);
}

TEST_P(ranges, an_empty_one_runs_nothing) {
  reach::buffer<unsigned> visits(q, 4);
  q.launch<visit>(0, visits.data());
  q.launch<visit>(reach::grid{{4, 0}}, visits.data());
  EXPECT_THAT(q.read(visits), Each(0));
  expect_usable();
}

TEST_P(ranges, each_item_runs_once) {
  for (const reach::extent items :
       {reach::extent(1), {70001, 1}, {1, 70001}, {1, 1, 70001}, {33, 17}, {5, 7, 11}, {257, 3, 2}, {64, 64}}) {
    const std::size_t count = items[0] * items[1] * items[2];
    reach::buffer<unsigned> visits(q, count + 64);
    q.launch<visit>(reach::grid(items), visits.data());
    std::vector<unsigned> expected(count, 1);
    expected.resize(count + 64);
    EXPECT_EQ(q.read(visits), expected) << items[0] << " x " << items[1] << " x " << items[2];
  }
}

TEST_P(ranges, a_dimension_that_the_kernel_ignores_still_counts) {
  reach::buffer<unsigned> count(q, 1);
  q.launch(reach::grid{{37, 11, 3}}, [](unsigned* total) { std::atomic_ref(*total).fetch_add(1); }, count.data());
  EXPECT_THAT(q.read(count), ElementsAre(37 * 11 * 3));
}

#if REACH_HAS_PLUGIN
TEST_P(ranges, ids_past_32_bits) {
  constexpr std::size_t edge = std::size_t{1} << 32U;
  reach::buffer<std::size_t> seen(q, 12);
  q.parallel_for(edge + 5, [to = seen.data()](std::size_t i) {
    if (i < 2 || i >= edge - 2)
      to[i < 2 ? i : i - edge + 4] += i + 1;
  });
  EXPECT_THAT(q.read(seen),
              ElementsAre(1, 2, edge - 1, edge, edge + 1, edge + 2, edge + 3, edge + 4, edge + 5, 0, 0, 0));
}
#endif

TEST_P(ranges, ids_and_sizes_agree) {
  using report = std::array<std::size_t, 5>;
  const std::array<std::size_t, 4> items{12, 6, 4, 1};
  const std::array<std::size_t, 4> group{4, 3, 2, 1};
  for (unsigned d = 0; d < 4; ++d) {
    reach::buffer<report> out(q, 12 * 6 * 4);
    q.parallel_for(reach::grid{{12, 6, 4}, {4, 3, 2}},
                   [d, to = out.data()](std::size_t x, std::size_t y, std::size_t z) {
                     to[(((z * 6) + y) * 12) + x] = {reach::global_id(d), reach::local_id(d), reach::group_id(d),
                                                     reach::global_size(d), reach::local_size(d)};
                   });
    const std::vector<report> found = q.read(out);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const std::size_t id = std::array{i % 12, i / 12 % 6, i / 72, std::size_t{0}}[d];
      ASSERT_EQ(found[i], (report{id, id % group[d], id / group[d], items[d], group[d]}));
    }
  }
}

TEST_P(ranges, a_chosen_group_size_divides_the_range) {
  for (const std::size_t items : {1U, 97U, 1000U, 4096U})
    EXPECT_THAT(evaluate(items, [](std::size_t /*i*/) { return reach::global_size() % reach::local_size(); }), Each(0));
}

TEST_P(ranges, limits_are_errors_that_leave_the_queue_usable) {
  const auto launch = [&](const reach::grid& range) { return [this, range] { q.launch<visit>(range, nullptr); }; };
  EXPECT_THAT(launch({4096, 2048}), refuses("too large", "1024"));
  EXPECT_THAT(launch({{64, 64}, {64, 64}}), refuses("too large", "limit"));
  EXPECT_THAT(launch({100, 32}), refuses("32 does not divide the range 100"));
  EXPECT_THAT(launch({64, 64, std::size_t{1} << 30U}),
              refuses("too much local memory", std::to_string(info().local_bytes)));
  EXPECT_THAT(launch(reach::grid{{1UL << 40U, 1UL << 40U}}), refuses("too large"));
  EXPECT_THAT([&] { q.launch<visit>(-1, nullptr); }, refuses("negative"));
  EXPECT_THAT([&] { reach::buffer<char>(q, std::size_t{1} << 50U); },
              refuses("cannot allocate", std::to_string(info().memory_bytes)));
  expect_usable();
}

TEST_P(ranges, the_target_is_the_devices) {
  const std::string id = info().id;
  const reach::target expected = id.starts_with("cuda")     ? reach::target::ptx
                                 : id.starts_with("hip")    ? reach::target::amdgcn
                                 : id.starts_with("opencl") ? reach::target::spirv
                                                            : reach::target::host;
  EXPECT_THAT(evaluate(1, [](std::size_t /*i*/) { return reach::current_target(); }), ElementsAre(expected));
}

} // namespace
