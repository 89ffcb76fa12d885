#include "support/device_test.hpp"

#include <array>

namespace {

DEVICE_SUITE(buffers);
using testing::Each;
using testing::ElementsAre;

TEST_P(buffers, start_as_zero_even_when_reused) {
  for (int round = 0; round < 3; ++round) {
    reach::buffer<int> values(q, 1000);
    EXPECT_THAT(q.read(values), Each(0));
    q.fill(values, 7);
  }
}

TEST_P(buffers, may_be_empty) {
  reach::buffer<int> none(q, 0);
  q.fill(none, 1);
  EXPECT_TRUE(q.read(none).empty());
}

TEST_P(buffers, are_pooled) {
  const void* first = reach::buffer<char>(q, 123456).data();
  EXPECT_EQ(reach::buffer<char>(q, 123456).data(), first);
  q.device().trim();
  expect_usable();
}

TEST_P(buffers, the_host_uses_pinned_and_unified_ones) {
  for (const reach::memory kind : {reach::memory::pinned, reach::memory::unified}) {
    reach::buffer<int> values(q, 100, kind);
    std::iota(values.data(), values.data() + 100, 0);
    q.parallel_for(100, [to = values.data()](std::size_t i) { to[i] += 5; });
    q.wait();
    EXPECT_EQ(std::vector(values.data(), values.data() + 100), counting(100, 5));
  }
}

TEST_P(buffers, fills_of_any_pattern) {
  reach::buffer<std::array<char, 3>> triples(q, 1001);
  q.fill(triples, {1, 2, 3});
  EXPECT_THAT(q.read(triples), Each(ElementsAre(1, 2, 3)));
  reach::buffer<short> shorts(q, 5);
  q.fill(shorts.data() + 1, 0x1234, 3);
  EXPECT_THAT(q.read(shorts), ElementsAre(0, 0x1234, 0x1234, 0x1234, 0));
  reach::buffer<double> doubles(q, 300001);
  q.fill(doubles, 0.1);
  EXPECT_EQ(q.read(doubles), std::vector(300001, 0.1));
}

TEST_P(buffers, copies) {
  reach::buffer<int> from(q, 700001);
  reach::buffer<int> to(q, 700001);
  q.write(from, counting<int>(700001));
  q.copy(to, from);
  EXPECT_EQ(q.read(to), counting<int>(700001));
  EXPECT_THAT([&] { q.write(to, std::vector<int>(3)); }, refuses("3 elements", "700001"));
}

TEST_P(buffers, wrap_memory_that_someone_else_owns) {
  reach::buffer<int> owner(q, counting<int>(6));
  {
    auto middle = reach::buffer<int>::wrap(q.device(), owner.data() + 2, 2);
    q.fill(middle, 9);
  }
  EXPECT_THAT(q.read(owner), ElementsAre(0, 1, 9, 9, 4, 5));
}

[[reach::kernel]] void slow_copy(const unsigned* from, unsigned* to, unsigned rounds) {
  unsigned noise = rounds;
  for (unsigned round = 0; round < rounds; ++round)
    noise = (noise * noise) | 1U;
  to[reach::global_id()] = from[reach::global_id() + 1 - (noise & 1U) + (noise == 2 ? 1 : 0)];
}

TEST_P(buffers, one_destroyed_early_outlives_its_kernel) {
  reach::queue other(q.device());
  reach::buffer<unsigned> out(q, 64);
  q.launch<slow_copy>(64, reach::buffer<unsigned>(q, counting<unsigned>(64)).data(), out.data(), 1000000);
  const reach::buffer<unsigned> same_size(other, std::vector(64, 99U));
  EXPECT_EQ(q.read(out), counting<unsigned>(64));
}

} // namespace
