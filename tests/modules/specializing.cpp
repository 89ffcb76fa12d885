// Specialised code must give the same bits, whatever changes between launches.
#include "support/device_test.hpp"
#include "support/scratch_folder.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace {

DEVICE_SUITE(specializing);

[[reach::kernel]] void blur(float* to, const float* from, int radius, int width) {
  const auto i = static_cast<int>(reach::global_id());
  float sum = 0;
  for (int k = -radius; k <= radius; ++k)
    sum += 0.1F * std::exp(from[(i / width * width) + std::clamp((i % width) + k, 0, width - 1)]);
  to[i] = sum;
}

[[reach::kernel]] void add_twice(std::uint8_t* to, const std::uint8_t* from, int rounds) {
  for (int round = 0; round < rounds; ++round)
    to[reach::global_id()] += from[reach::global_id()];
}

TEST_P(specializing, gives_the_same_bits_at_any_alignment) {
  constexpr int items = 1000;
  std::vector<float> values(items + 8);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::sin(static_cast<float>(i));
  const reach::buffer<float> from(q, values);
  for (const auto [offset, radius, width] : {std::array{0, 2, 40}, {1, 2, 40}, {0, 1, 25}, {4, 3, 1000}}) {
    reach::buffer<float> general(q, items + 8), special(q, items + 8);
    q.launch<blur>(items, general.data() + offset, from.data() + offset, radius, width);
    q.launch<blur>(items, special.data() + offset, from.data() + offset, reach::specialize(radius),
                   reach::specialize(width));
    EXPECT_EQ(q.read(special), q.read(general)) << offset << ' ' << radius << ' ' << width;
  }
}

TEST_P(specializing, notices_when_buffers_become_one) {
  constexpr std::size_t items = (std::size_t{1} << 20U) + 3;
  reach::buffer<std::uint8_t> first(q, std::vector<std::uint8_t>(items + 1, 1)),
      second(q, std::vector<std::uint8_t>(items + 1, 1));
  q.launch<add_twice>(items, first.data(), second.data(), reach::specialize(2));
  q.launch<add_twice>(items, first.data(), first.data(), reach::specialize(2));
  std::vector<std::uint8_t> expected(items, 12);
  expected.push_back(1);
  EXPECT_EQ(q.read(first), expected);
}

TEST_P(specializing, an_argument_that_keeps_changing_causes_few_compilations) {
  const scratch_folder folder;
  const scoped_variable place("REACH_CACHE_DIR", folder.path());
  reach::buffer<unsigned> totals(q, 1U << 16U);
  for (unsigned step = 1; step <= 1500; ++step)
    q.parallel_for(totals.size(),
                   [step, to = totals.data()](std::size_t i) { to[i] += static_cast<unsigned>(i) % step; });
  reach::wait_for_specialization();
  const std::vector<unsigned> found = q.read(totals);
  unsigned expected = 0;
  for (unsigned step = 1; step <= 1500; ++step)
    expected += 65535 % step;
  EXPECT_EQ(found.back(), expected);
  reach_cache_info cached{};
  reach_cache_describe(&cached);
  EXPECT_LE(cached.entries, 8);
}

} // namespace
