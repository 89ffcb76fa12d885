#include "support/device_test.hpp"

#include <array>
#include <cstring>

namespace {

DEVICE_SUITE(barriers);
using testing::ElementsAre;

TEST_P(barriers, in_a_loop_of_two_passes) {
  reach::buffer<std::size_t> out(q, 5);
  q.launch(
      {5, 5},
      [](std::size_t* to) {
        auto& shared = reach::local<std::size_t[5]>();
        const std::size_t id = reach::local_id();
        for (int pass = 0; pass < 2; ++pass) {
          if (pass == 0)
            shared[id] = 3 * id;
          else
            to[id] = shared[id];
          reach::barrier();
        }
      },
      out.data());
  EXPECT_THAT(q.read(out), ElementsAre(0, 3, 6, 9, 12));
}

constexpr unsigned side = 8;

/// Forward substitution, one tile of columns at a time.
[[reach::kernel]] void triangular_update(unsigned* matrices, unsigned tiles, unsigned steps) {
  auto& tile = reach::local<unsigned[side][side]>();
  const auto x = static_cast<unsigned>(reach::local_id(0));
  const auto y = static_cast<unsigned>(reach::local_id(1));
  for (unsigned t = 0; t < tiles; ++t) {
    unsigned& own = matrices[(((reach::group_id() * tiles) + t) * side * side) + (std::size_t{y} * side) + x];
    tile[y][x] = own;
    reach::barrier();
    for (unsigned k = 0; k < steps; ++k) {
      if (y > k && x > k)
        tile[y][x] -= tile[y][k] * tile[k][x];
      reach::barrier();
    }
    if (x >= y)
      own = tile[y][x];
    reach::barrier();
  }
}

TEST_P(barriers, at_two_loop_depths_with_guards) {
  constexpr unsigned groups = 3, tiles = 2, steps = 7;
  std::vector<unsigned> expected = counting<unsigned>(std::size_t{groups} * tiles * side * side, 5);
  reach::buffer<unsigned> matrices(q, expected);
  q.launch<triangular_update>({{groups * side, side}, {side, side}}, matrices.data(), tiles, steps);
  for (std::size_t start = 0; start < expected.size(); start += std::size_t{side} * side) {
    unsigned tile[side][side];
    std::memcpy(tile, &expected[start], sizeof tile);
    for (unsigned k = 0; k < steps; ++k)
      for (unsigned y = k + 1; y < side; ++y)
        for (unsigned x = k + 1; x < side; ++x)
          tile[y][x] -= tile[y][k] * tile[k][x];
    for (std::size_t y = 0; y < side; ++y)
      std::copy(&tile[y][y], std::end(tile[y]), &expected[start + (y * side) + y]);
  }
  EXPECT_EQ(q.read(matrices), expected);
}

[[reach::kernel]] void return_early(std::size_t limit, std::size_t* to) {
  if (reach::global_id() >= limit)
    return;
  reach::barrier();
  to[reach::global_id()] = reach::global_id();
}

TEST_P(barriers, after_an_early_return) {
  reach::buffer<std::size_t> out(q, 8);
  q.launch<return_early>({8, 8}, 5, out.data());
  EXPECT_THAT(q.read(out), ElementsAre(0, 1, 2, 3, 4, 0, 0, 0));
  q.launch<return_early>({8, 8}, 100, out.data());
  EXPECT_EQ(q.read(out), counting<std::size_t>(8));
}

std::size_t from_next_item(std::size_t value) {
  auto& shared = reach::local<std::size_t[64]>();
  shared[reach::local_id()] = value;
  reach::barrier();
  value = shared[(reach::local_id() + 1) % reach::local_size()];
  reach::barrier();
  return value;
}

TEST_P(barriers, in_a_helper_with_a_private_array_across_it) {
  reach::buffer<std::size_t> out(q, 96);
  q.parallel_for({96, 48}, [to = out.data()](std::size_t i) {
    std::array<std::size_t, 7> own{};
    for (std::size_t k = 0; k < own.size(); ++k)
      own[(k + i) % 7] = k * i;
    const std::size_t once = from_next_item(i);
    to[i] = (own[once % 7] * 1000) + from_next_item(once);
  });
  const auto next = [](std::size_t i) { return (i / 48 * 48) + ((i + 1) % 48); };
  const std::vector<std::size_t> found = q.read(out);
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_EQ(found[i], ((next(i) + 700 - i) % 7 * i * 1000) + next(next(i))) << i;
}

[[reach::kernel]] void sum_groups(reach::global_ptr<const int> values, reach::global_ptr<int> sums) {
  const reach::local_ptr<int> partial = reach::launch_local<int>().data();
  const auto id = static_cast<std::ptrdiff_t>(reach::local_id());
  partial[id] = values[static_cast<std::ptrdiff_t>(reach::global_id())];
  for (auto half = static_cast<std::ptrdiff_t>(reach::launch_local<int>().size() / 2); half > 0; half /= 2) {
    reach::barrier();
    if (id < half)
      partial[id] += partial[id + half];
  }
  if (id == 0)
    sums[static_cast<std::ptrdiff_t>(reach::group_id())] = *partial;
}

TEST_P(barriers, launch_sized_memory_and_address_space_pointers) {
  const reach::buffer<int> values(q, counting<int>(2048));
  for (const int group : {1, 16, 256, 1024}) {
    reach::buffer<int> sums(q, 2048 / group);
    q.launch<sum_groups>({2048, group, group * sizeof(int)}, values.data(), sums.data());
    const std::vector<int> found = q.read(sums);
    for (int g = 0; g < 2048 / group; ++g)
      ASSERT_EQ(found[g], (g * group * group) + (group * (group - 1) / 2));
  }
}

TEST_P(barriers, each_call_site_has_its_own_object) {
  reach::buffer<int> out(q, 1);
  q.launch(
      {4, 4, 64},
      [](int* to) {
        int& first = reach::local<int>();
        int& second = reach::local<int>();
        auto& large = reach::local<int[7000]>();
        const std::array<int*, 4> places{&first, &second, &large[6999], reach::launch_local<int>().data()};
        *places[reach::local_id()] = 1 << reach::local_id();
        reach::barrier();
        if (reach::local_id() == 0)
          *to = first + second + large[6999] + reach::launch_local<int>()[0];
      },
      out.data());
  EXPECT_THAT(q.read(out), ElementsAre(15));
}

TEST_P(barriers, more_static_memory_than_ptx_can_declare) {
  if (info().local_bytes < 60000)
    GTEST_SKIP() << "the device has less local memory";
  reach::buffer<std::size_t> out(q, 100);
  q.parallel_for({100, 100}, [to = out.data()](std::size_t i) {
    auto& large = reach::local<std::size_t[7500]>();
    large[i * 75] = i;
    reach::barrier();
    to[99 - i] = large[(99 - i) * 75];
  });
  EXPECT_EQ(q.read(out), counting<std::size_t>(100));
}

} // namespace
