#include "support/device_test.hpp"

#include <atomic>
#include <bit>

namespace {

DEVICE_SUITE(subgroups);
using testing::Each;

TEST_P(subgroups, odd_lanes_claim_slots_through_one_leader) {
  constexpr unsigned items = 256;
  reach::buffer<unsigned> next(q, 1);
  reach::buffer<std::size_t> slots(q, items / 2);
  q.parallel_for({items, 64}, [counter = next.data(), to = slots.data()](std::size_t i) {
    if (i % 2 == 0)
      return;
    const std::uint64_t lanes = reach::subgroup_ballot(true);
    const auto leader = static_cast<unsigned>(std::countr_zero(lanes));
    unsigned first = 0;
    if (reach::subgroup_lane() == leader)
      first = std::atomic_ref(*counter).fetch_add(static_cast<unsigned>(std::popcount(lanes)));
    first = reach::subgroup_shuffle(first, leader);
    to[first + static_cast<unsigned>(std::popcount(lanes & ((std::uint64_t{1} << reach::subgroup_lane()) - 1)))] =
        i / 2;
  });
  EXPECT_THAT(q.read(next), Each(items / 2));
  EXPECT_THAT(q.read(slots), testing::WhenSorted(counting<std::size_t>(items / 2)));
}

struct lane_report {
  unsigned size, lane, subgroup;
  double reversed;
  std::size_t sum, last;
  std::uint64_t multiples_of_three;
};

TEST_P(subgroups, shuffle_ballot_and_reduce) {
  for (const std::size_t group : {128U, 40U}) {
    reach::buffer<lane_report> out(q, 2 * group);
    q.parallel_for({2 * group, group}, [to = out.data()](std::size_t i) {
      const unsigned lanes = reach::subgroup_reduce(1U);
      to[i] = {reach::subgroup_size(),
               reach::subgroup_lane(),
               reach::subgroup_id(),
               reach::subgroup_shuffle(0.5 * static_cast<double>(i), lanes - 1 - reach::subgroup_lane()),
               reach::subgroup_reduce(i),
               reach::subgroup_reduce(i, [](std::size_t /*left*/, std::size_t right) { return right; }),
               reach::subgroup_ballot(i % 3 == 0)};
    });
    const std::vector<lane_report> found = q.read(out);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const lane_report& each = found[i];
      ASSERT_EQ((each.subgroup * each.size) + each.lane, i % group);
      const std::size_t first = i - each.lane;
      const std::size_t last = std::min(first + each.size, (i / group * group) + group) - 1;
      EXPECT_EQ(each.reversed, 0.5 * static_cast<double>(last - each.lane));
      EXPECT_EQ(each.sum, (first + last) * (last - first + 1) / 2);
      EXPECT_EQ(each.last, last);
      std::uint64_t ballot = 0;
      for (std::size_t other = first; other <= last; ++other)
        ballot |= std::uint64_t{other % 3 == 0} << (other - first);
      EXPECT_EQ(each.multiples_of_three, ballot);
    }
  }
}

} // namespace
