// Each test runs between the suite's device and every device of the machine.
#include "support/device_test.hpp"

#include <thread>

namespace {

DEVICE_SUITE(device_pairs);
using testing::ElementsAre;

TEST_P(device_pairs, a_queue_of_either_end_or_of_neither_copies) {
  const std::vector<int> values = counting<int>(1'300'000); // More than is staged at once.
  const reach::buffer<int> source(q, values);
  for (const reach::device each : reach::device::all()) {
    reach::queue other(each), third("serial");
    for (const reach::memory kind : {reach::memory::device, reach::memory::pinned}) {
      for (reach::queue* copier : {&q, &other, &third}) {
        reach::buffer<int> destination(other, values.size(), kind);
        copier->copy(destination, source);
        copier->wait();
        EXPECT_TRUE(other.read(destination) == values) << "to " << each.id() << " by " << copier->device().id();
      }
    }
  }
}

TEST_P(device_pairs, an_event_orders_a_copy_after_the_other_devices_work) {
  for (const reach::device each : reach::device::all()) {
    reach::queue other(each);
    reach::buffer<int> here(q, 1), there(other, 1);
    q.call([] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); });
    q.launch(1, [](int* to) { *to = 21; }, here.data());
    other.wait_for(q.record());
    other.copy(there, here);
    other.launch(1, [](int* to) { *to *= 2; }, there.data());
    EXPECT_THAT(other.read(there), ElementsAre(42)) << each.id();
  }
}

} // namespace
