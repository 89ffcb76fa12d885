#include "support/device_test.hpp"

#include <array>
#include <cstdio>
#include <thread>

int graph_setting = 0;

namespace {

DEVICE_SUITE(graphs);
using testing::Each;
using testing::ElementsAre;

[[reach::kernel]] void append_digit(long* number, int digit) { *number = (*number * 10) + digit; }
[[reach::kernel]] void add(int* to, const int* from) { to[reach::global_id()] += from[reach::global_id()]; }

TEST_P(graphs, recording_runs_nothing_and_replays_keep_the_order) {
  reach::buffer<long> number(q, 1);
  const reach::graph digits = q.record_graph([&] {
    for (int digit = 1; digit <= 3; ++digit)
      q.launch<append_digit>(1, number.data(), digit);
    q.launch<append_digit>(0, number.data(), 7);
  });
  EXPECT_THAT(q.read(number), ElementsAre(0));
  q.replay(digits);
  q.launch<append_digit>(1, number.data(), 9);
  q.replay(digits);
  q.replay(q.record_graph([] {}));
  EXPECT_THAT(q.read(number), ElementsAre(1239123));
}

TEST_P(graphs, copies_and_fills_see_the_memory_of_the_replay) {
  using triple = std::array<int, 3>;
  reach::buffer<int> in(q, 5, reach::memory::pinned), out(q, 5, reach::memory::pinned), work(q, 5), sum(q, 5);
  reach::buffer<triple> triples(q, 7);
  const reach::graph steps = q.record_graph([&] {
    q.fill(sum, 1000);
    q.copy(work, in);
    q.launch<add>(5, sum.data(), work.data());
    q.copy(out, sum);
    q.fill(triples, {1, 2, 3});
  });
  for (int round = 0; round < 2; ++round) {
    std::fill_n(in.data(), 5, round);
    q.fill(triples, {});
    q.replay(steps);
    EXPECT_THAT(q.read(triples), Each(triple{1, 2, 3}));
    EXPECT_THAT(std::vector(out.data(), out.data() + 5), Each(1000 + round));
  }
}

TEST_P(graphs, large_arguments_are_kept) {
  reach::buffer<int> out(q, 2);
  const auto pick = [](std::array<int, 2000> values, int* to) { *to += values[1999]; };
  std::array<int, 2000> values{};
  const reach::graph picks = q.record_graph([&] {
    for (int slot = 0; slot < 2; ++slot) {
      values[1999] = slot + 3;
      q.launch(1, pick, values, out.data() + slot);
    }
  });
  values[1999] = 100;
  q.launch(1, pick, values, out.data());
  q.replay(picks);
  q.replay(picks);
  EXPECT_THAT(q.read(out), ElementsAre(106, 8));
}

TEST_P(graphs, globals_have_their_value_at_the_replay) {
  reach::buffer<long> number(q, 1);
  const reach::graph step =
      q.record_graph([&] { q.launch(1, [](long* to) { *to = (*to * 10) + graph_setting; }, number.data()); });
  for (graph_setting = 1; graph_setting <= 3; ++graph_setting)
    q.replay(step);
  EXPECT_THAT(q.read(number), ElementsAre(123));
}

TEST_P(graphs, each_replay_reports_its_own_failure) {
  reach::buffer<std::size_t> bad_item(q, 1);
  const reach::graph step = q.record_graph([&] {
    q.parallel_for(8, [bad = bad_item.data()](std::size_t i) {
      if (i == *bad)
        throw std::domain_error("this one");
    });
  });
  for (const std::size_t item : {3, 5}) {
    q.fill(bad_item, item);
    q.replay(step);
    EXPECT_EQ(next_failure().item(), item);
  }
  q.fill(bad_item, 8);
  q.replay(step);
  EXPECT_NO_THROW(q.wait());
}

TEST_P(graphs, kernels_print_and_allocate_at_each_replay) {
  reach::buffer<int> count(q, std::vector{2});
  const reach::graph step = q.record_graph([&] {
    q.parallel_for(1, [n = count.data()](std::size_t /*i*/) {
      const std::vector<int> values(*n, *n);
      std::printf("%d;", std::accumulate(values.begin(), values.end(), 0));
      ++*n;
    });
  });
  q.wait();
  testing::internal::CaptureStdout();
  q.replay(step);
  q.wait();
  q.replay(step);
  q.replay(step);
  q.wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "4;9;16;");
}

TEST_P(graphs, destroyed_buffers_are_kept_until_the_graph_goes) {
  reach::buffer<int> sum(q, 3000);
  reach::graph step;
  const int* address = nullptr;
  {
    const reach::buffer<int> ones(q, std::vector(3000, 1));
    address = ones.data();
    step = q.record_graph([&] { q.launch<add>(3000, sum.data(), ones.data()); });
  }
  const reach::buffer<int> next(q, std::vector(3000, 50));
  q.device().trim();
  q.replay(step);
  step = {};
  EXPECT_THAT(q.read(sum), Each(1));
  EXPECT_EQ(reach::buffer<int>(q, 3000).data(), address);
}

TEST_P(graphs, buffers_made_while_recording_start_afresh_at_each_replay) {
  reach::buffer<int> sum(q, 2);
  const reach::graph step = q.record_graph([&] {
    reach::buffer<int> zeroed(q, 2), given(q, std::vector{1, 2});
    q.launch<add>(2, given.data(), given.data());
    q.launch<add>(2, zeroed.data(), given.data());
    q.launch<add>(2, sum.data(), zeroed.data());
  });
  q.replay(step);
  q.replay(step);
  EXPECT_THAT(q.read(sum), ElementsAre(4, 8));
}

TEST_P(graphs, a_wrapped_buffer_that_has_gone_is_an_error) {
  std::vector<int> owned(2);
  if (info().is_host == 0)
    GTEST_SKIP() << "it wraps host memory";
  auto wrapped = reach::buffer<int>::wrap(q.device(), owned.data(), owned.size());
  const reach::graph step = q.record_graph([&] { q.fill(wrapped, 4); });
  q.replay(step);
  wrapped = {};
  EXPECT_THAT(owned, Each(4));
  EXPECT_THAT([&] { q.replay(step); }, refuses("wrapped buffer that has been destroyed"));
}

TEST_P(graphs, a_kernel_that_is_specialised_later_gives_the_same_results) {
  constexpr int items = 1 << 18;
  reach::buffer<int> sum(q, items), ones(q, std::vector(items, 1));
  const reach::graph step = q.record_graph([&] { q.launch<add>(items, sum.data(), ones.data()); });
  for (int round = 0; round < 1010; ++round) {
    q.replay(step);
    if (round == 1000)
      reach::wait_for_specialization();
  }
  EXPECT_EQ(q.read(sum), std::vector(items, 1010));
}

TEST_P(graphs, other_threads_are_not_recorded) {
  reach::buffer<long> number(q, 1);
  const reach::graph step = q.record_graph([&] {
    std::jthread([&] { q.launch<append_digit>(1, number.data(), 1); }).join();
    q.launch<append_digit>(1, number.data(), 2);
  });
  q.replay(step);
  q.replay(step);
  EXPECT_THAT(q.read(number), ElementsAre(122));
}

TEST_P(graphs, what_cannot_be_replayed_is_refused) {
  reach::buffer<int> values(q, 2);
  const reach::event earlier = q.record();
  const reach::graph empty = q.record_graph([] {});
  const auto recording = [&](auto work) { return [this, work] { std::ignore = q.record_graph(work); }; };
  EXPECT_THAT(recording([&] { q.wait(); }), refuses("cannot wait while recording"));
  EXPECT_THAT(recording([&] { q.call([] {}); }), refuses("cannot queue a host call"));
  EXPECT_THAT(recording([&] { return q.record(); }), refuses("cannot record an event"));
  EXPECT_THAT(recording([&] { q.wait_for(earlier); }), refuses("cannot wait for an event"));
  EXPECT_THAT(recording([&] { q.replay(empty); }), refuses("cannot replay while recording"));
  EXPECT_THAT(recording(recording([] {})), refuses("already recording"));
  EXPECT_THAT(recording([&] { q.write(values, std::array{1, 2}); }), refuses("from ordinary host memory", "pinned"));
  EXPECT_THAT(recording([&] { return q.read(values); }), refuses("to ordinary host memory"));
  EXPECT_THAT([&] { reach::queue(q.device()).replay(empty); }, refuses("the queue that recorded it"));
  EXPECT_THAT([&] { q.replay({}); }, refuses("the graph is null"));
  expect_usable();
}

} // namespace
