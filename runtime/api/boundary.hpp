// Where the runtime's objects and exceptions meet the C interface.
#pragma once

#include "core/queue.hpp"

#include <reach/reach.h>

struct reach_queue : reach::core::queue {
  using queue::queue;
};

struct reach_event : reach::core::event {};

namespace reach::api {

inline reach_device* wrap(core::device& device) { return reinterpret_cast<reach_device*>(&device); }

/// The object behind a pointer that the caller must not leave null.
template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr)
    core::fail("the ", name, " is null");
  return *pointer;
}

inline std::string_view text_of(const char* text, const char* name) { return &required(text, name); }

inline core::device& unwrap(const reach_device* device) {
  return required(reinterpret_cast<core::device*>(const_cast<reach_device*>(device)), "device");
}

/// Records the exception being handled as this thread's last error.
reach_status record_exception() noexcept;

template <class Body>
reach_status guarded(const Body& body) noexcept {
  try {
    body();
    return REACH_OK;
  } catch (...) {
    return record_exception();
  }
}

} // namespace reach::api
