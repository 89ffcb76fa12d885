#pragma once

#include "core/driver.hpp"

#include <atomic>
#include <mutex>

namespace reach::core {

/// A stream, and how far it has got. The memory pool keeps it to know when a freed block is out of use.
struct timeline {
  /// Guards the stream. It is recursive because the host runs callbacks while it is held.
  std::recursive_mutex mutex;
  std::unique_ptr<core::stream> stream;
  std::atomic<std::uint64_t> submitted{0};
  std::atomic<std::uint64_t> completed{0};
  /// Whether another library may queue work on the stream. Then one submission always counts as outstanding.
  bool is_shared = false;

  /// The stream, for queuing work with the mutex held.
  core::stream& submit() {
    submitted.store(submitted.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    return *stream;
  }

  void synchronize() {
    const std::scoped_lock lock(mutex);
    const std::uint64_t goal = submitted.load(std::memory_order_relaxed);
    if (completed.load(std::memory_order_relaxed) == goal)
      return;
    (is_shared ? submit() : *stream).synchronize();
    completed.store(goal, std::memory_order_release);
  }
};

} // namespace reach::core
