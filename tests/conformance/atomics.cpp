#include "support/device_test.hpp"

#include <atomic>

namespace {

DEVICE_SUITE(atomics);
using testing::Each;
using testing::ElementsAre;

template <class T>
void expect_exact_counts(reach::queue& q) {
  reach::buffer<T> counts(q, 4);
  q.parallel_for(400, [to = counts.data()](std::size_t i) {
    const std::atomic_ref count(to[i % 4]);
    count.fetch_add(2);
    count.fetch_sub(1, std::memory_order_relaxed);
  });
  EXPECT_THAT(q.read(counts), Each(100));
}

TEST_P(atomics, add_and_subtract_in_every_type) {
  [&]<class... T>(T... /*types*/) { (expect_exact_counts<T>(q), ...); }(std::uint8_t{}, short{}, 0, 0U, 0LL, 0.0F, 0.0);
}

TEST_P(atomics, bits_exchange_and_compare) {
  reach::buffer<std::uint64_t> cells(q, std::vector<std::uint64_t>{0, ~0UL, 0, 0, 0, 0});
  q.parallel_for(64, [to = cells.data()](std::size_t i) {
    std::atomic_ref(to[0]) |= 1UL << i;
    std::atomic_ref(to[1]) &= ~(1UL << i);
    std::atomic_ref(to[2]) ^= 3UL << (i / 2);
    std::atomic_ref(to[3]) += std::atomic_ref(to[4]).exchange(1);
    const std::atomic_ref most(to[5]);
    for (std::uint64_t seen = most.load(); seen < i && !most.compare_exchange_weak(seen, i);) {
    }
  });
  EXPECT_THAT(q.read(cells), ElementsAre(~0UL, 0, 0, 63, 1, 63));
}

TEST_P(atomics, in_local_memory) {
  reach::buffer<float> sums(q, 3);
  q.launch(
      {300, 100},
      [](float* to) {
        auto& sum = reach::local<float>();
        if (reach::local_id() == 0)
          sum = 0;
        reach::barrier();
        std::atomic_ref(sum) += 0.5F;
        reach::barrier();
        if (reach::local_id() == 0)
          to[reach::group_id()] = sum;
      },
      sums.data());
  EXPECT_THAT(q.read(sums), Each(50));
}

TEST_P(atomics, every_item_takes_a_spin_lock) {
  if (info().is_host == 0 && !GetParam().starts_with("cuda"))
    GTEST_SKIP() << "the device may run items in lock step";
  reach::buffer<int> cells(q, 2);
  q.launch(
      2000,
      [](int* lock, int* count) {
        while (std::atomic_ref(*lock).exchange(1, std::memory_order_acquire) != 0) {
        }
        ++*count;
        std::atomic_ref(*lock).store(0, std::memory_order_release);
      },
      cells.data(), cells.data() + 1);
  EXPECT_THAT(q.read(cells), ElementsAre(0, 2000));
}

} // namespace
