#pragma once

#include "core/memory_pool.hpp"

namespace reach::core {

/// The memory behind `new` and `malloc` in a device's kernels. It is allocated for the first kernel that needs it.
class device_heap {
public:
  explicit device_heap(device& owner) : device_(owner) {}

  /// Says that kernels that allocate are about to be queued on `work`.
  abi::heap* acquire(timeline& work);

  /// Says that those kernels are done. Once none runs and no block is live the heap starts afresh, which merges its
  /// free lists and recovers what failed items held.
  void release(timeline& work);

private:
  void clear(timeline& work);

  device& device_;
  std::mutex mutex_;
  abi::heap* heap_ = nullptr;
  std::uint64_t size_ = 0;
  unsigned users_ = 0;
};

} // namespace reach::core
