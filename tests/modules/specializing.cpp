// Specialised code must give the same bits, whatever changes between launches.
#include "support/device_test.hpp"
#include "support/scratch_folder.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <chrono>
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

/// While it lives, a thread needs a larger stack than can be had.
class no_new_threads {
public:
  no_new_threads() {
    pthread_getattr_default_np(&before_);
    pthread_attr_t impossible{};
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 60U);
    pthread_setattr_default_np(&impossible);
    pthread_attr_destroy(&impossible);
  }
  no_new_threads(const no_new_threads&) = delete;
  no_new_threads& operator=(const no_new_threads&) = delete;
  ~no_new_threads() {
    pthread_setattr_default_np(&before_);
    pthread_attr_destroy(&before_);
  }

private:
  pthread_attr_t before_{};
};

TEST(specializing_in_background, a_kernel_stays_general_where_no_thread_can_start) {
  reach::queue q("serial");
  reach::buffer<unsigned> totals(q, 1U << 20U);
  reach::wait_for_specialization();
  unsigned launches = 0;
  {
    const no_new_threads limit;
    const auto hot = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    for (; launches < 3 || std::chrono::steady_clock::now() < hot; ++launches)
      q.parallel_for(totals.size(), [to = totals.data()](std::size_t i) { ++to[i]; });
  }
  reach::wait_for_specialization();
  EXPECT_EQ(q.read(totals).back(), launches);
}

} // namespace
