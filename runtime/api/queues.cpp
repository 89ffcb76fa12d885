#include "api/boundary.hpp"

using namespace reach;
using namespace reach::api;

namespace {

core::marker& marker_of(reach_event* event) {
  required(event, "event").owner->backend();
  return *event->marker;
}

} // namespace

reach_status reach_queue_create(reach_device* device, reach_queue** queue) {
  return guarded([&] {
    reach_queue*& result = required(queue, "result");
    result = new reach_queue(unwrap(device));
  });
}

void reach_queue_destroy(reach_queue* queue) { delete queue; }

reach_device* reach_queue_device(const reach_queue* queue) {
  return queue == nullptr ? nullptr : wrap(queue->device());
}

reach_status reach_queue_wait(reach_queue* queue) {
  return guarded([&] { required(queue, "queue").wait(); });
}

reach_status reach_queue_copy(reach_queue* queue, void* destination, const void* source, size_t bytes) {
  return guarded([&] { required(queue, "queue").copy(destination, source, bytes); });
}

reach_status reach_queue_fill(reach_queue* queue, void* destination, const void* pattern, size_t pattern_bytes,
                              size_t count) {
  return guarded([&] {
    const std::byte& first = required(static_cast<const std::byte*>(pattern), "pattern");
    required(queue, "queue").fill(destination, {&first, pattern_bytes}, count);
  });
}

reach_status reach_queue_call(reach_queue* queue, void (*function)(void*), void* context) {
  return guarded([&] { required(queue, "queue").call(required(function, "function"), context); });
}

reach_status reach_queue_wait_for(reach_queue* queue, reach_event* event) {
  return guarded([&] { required(queue, "queue").wait_for(required(event, "event")); });
}

reach_status reach_event_record(reach_queue* queue, reach_event** event) {
  return guarded([&] {
    reach_event*& result = required(event, "result");
    result = new reach_event{required(queue, "queue").record()};
  });
}

void reach_event_destroy(reach_event* event) {
  if (event != nullptr && event->owner->is_usable())
    delete event;
}

reach_status reach_event_wait(reach_event* event) {
  return guarded([&] { marker_of(event).wait(); });
}

reach_status reach_event_is_done(reach_event* event, int* done) {
  return guarded([&] { required(done, "result") = marker_of(event).is_done() ? 1 : 0; });
}

reach_status reach_event_seconds_between(reach_event* start, reach_event* end, double* seconds) {
  return guarded([&] {
    marker_of(start).wait();
    marker_of(end).wait();
    if (start->owner != end->owner)
      core::fail("cannot time from an event of ", start->owner->info().id, " to one of ", end->owner->info().id);
    required(seconds, "result") = end->marker->seconds_since(*start->marker);
  });
}

reach_status reach_launch_record(reach_queue* queue, reach_kernel_record* record, const reach_grid* grid,
                                 const void* const* arguments) {
  return guarded([&] {
    required(queue, "queue").launch(core::kernel::of(required(record, "kernel")), required(grid, "grid"), arguments);
  });
}

void reach_release_records(reach_kernel_record* const* records, size_t count) {
  for (reach_kernel_record* record : std::span(records, count))
    core::kernel::release(*record);
}

reach_status reach_launch_plain(reach_queue* queue, const reach_grid* grid, void (*item)(const void*),
                                const void* closure) {
  return guarded(
      [&] { required(queue, "queue").launch_plain(required(grid, "grid"), required(item, "item"), closure); });
}
