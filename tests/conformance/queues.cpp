#include "support/device_test.hpp"

#include <atomic>
#include <thread>

namespace {

DEVICE_SUITE(queues);
using testing::Each;
using testing::ElementsAre;

[[reach::kernel]] void append_digit(long* number, int digit) { *number = (*number * 10) + digit; }
[[reach::kernel]] void count_items(int* count) { std::atomic_ref(*count).fetch_add(1); }

TEST_P(queues, callbacks_run_in_order_with_kernels) {
  reach::buffer<long> number(q, 1, reach::memory::pinned);
  q.launch<append_digit>(1, number.data(), 1);
  q.call([at = number.data()] { *at = (*at * 10) + 2; });
  q.launch<append_digit>(1, number.data(), 3);
  EXPECT_THAT(q.read(number), ElementsAre(123));
}

TEST_P(queues, a_callbacks_exception_reaches_the_wait) {
  q.call([] { throw std::domain_error("from the callback"); });
  EXPECT_THAT([&] { q.wait(); }, testing::ThrowsMessage<std::domain_error>(testing::StrEq("from the callback")));
  expect_usable();
}

TEST_P(queues, a_callbacks_exception_that_no_wait_saw_is_printed) {
  q.call([] { throw std::domain_error("from the callback"); });
  testing::internal::CaptureStderr();
  q = reach::queue(q.device());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("no wait had reported: from the callback"));
}

TEST_P(queues, events_order_queues_and_tell_the_time) {
  reach::queue other(q.device());
  reach::buffer<long> number(q, 1);
  const reach::event start = q.record();
  q.call([] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); });
  q.launch<append_digit>(1, number.data(), 1);
  const reach::event end = q.record();
  other.wait_for(end);
  other.launch<append_digit>(1, number.data(), 2);
  EXPECT_THAT(other.read(number), ElementsAre(12));
  EXPECT_TRUE(end.is_done());
  EXPECT_GT(end.seconds_since(start), 0);
}

TEST_P(queues, eight_threads_launch_on_their_own_and_on_a_shared_one) {
  reach::buffer<int> counts(q, 8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int t = 0; t < 8; ++t) {
      threads.emplace_back([this, count = counts.data() + t] {
        reach::queue own(q.device());
        for (reach::queue* on : {&own, &q}) {
          for (int launch = 0; launch < 1000; ++launch)
            on->launch<count_items>(3, count);
          on->wait();
        }
      });
    }
  }
  EXPECT_THAT(q.read(counts), Each(6000));
}

TEST(devices, a_missing_one_is_an_error) {
  EXPECT_THAT([] { reach::device("cuda:999"); }, refuses("'cuda:999' is unavailable"));
  EXPECT_THAT([] { reach::device("hip:999"); }, refuses("'hip:999' is unavailable"));
  EXPECT_THAT([] { reach::device("abacus"); }, refuses("unknown device 'abacus'"));
}

} // namespace
