#pragma once

#include <reach/runtime/handle.hpp>

namespace reach {

/// A point in a queue, from queue::record.
class event {
public:
  explicit event(reach_queue* queue) : handle_(reach_event_record, queue) {}

  void wait() const { detail::check(reach_event_wait(handle())); }

  [[nodiscard]] bool is_done() const {
    int done = 0;
    detail::check(reach_event_is_done(handle(), &done));
    return done != 0;
  }

  /// Waits for both events, and gives the device's time between them.
  [[nodiscard]] double seconds_since(const event& start) const {
    double seconds = 0;
    detail::check(reach_event_seconds_between(start.handle(), handle(), &seconds));
    return seconds;
  }

  /// Makes later work on a CUstream, hipStream_t or cl_command_queue of the same device wait for this event.
  void precede(void* stream) const { detail::check(reach_native_wait_for(stream, handle())); }

  [[nodiscard]] reach_event* handle() const noexcept { return handle_.get(); }

private:
  detail::handle<reach_event, reach_event_destroy> handle_;
};

} // namespace reach
