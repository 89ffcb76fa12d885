#pragma once

#include "core/timeline.hpp"

#include <map>
#include <unordered_map>

namespace reach::core {

class device;
class memory_pool;

/// Memory from a pool. Destroying it never waits and never calls the driver, so a callback may do so.
class allocation {
public:
  allocation() = default;
  allocation(memory_pool& pool, reach_memory memory, void* data, std::size_t bytes)
      : data_(data, give_back{&pool, memory, bytes}) {}

  [[nodiscard]] void* data() const { return data_.get(); }

private:
  struct give_back {
    memory_pool* pool;
    reach_memory memory;
    std::size_t bytes;
    void operator()(void* data) const noexcept;
  };
  std::unique_ptr<void, give_back> data_;
};

/// Keeps freed blocks for reuse, since drivers are slow to allocate and stall the device to free. A block is reused
/// only after the work that was queued when it was freed.
class memory_pool {
public:
  explicit memory_pool(device& owner) : device_(owner) {}

  /// `user`, if given, is the only timeline that will touch the block before that timeline is next waited for.
  allocation allocate(reach_memory memory, std::size_t bytes, const timeline* user = nullptr);

  /// For a queue's own needs. It never waits for another queue, so the caller may hold its lock.
  allocation allocate_without_waiting(reach_memory memory, std::size_t bytes, const timeline* user = nullptr);

  /// Makes one more owner of a block. It is empty unless the block is allocated from this pool.
  allocation share(reach_memory memory, void* data, std::size_t bytes);

  void attach(std::shared_ptr<timeline> work);
  void detach(const timeline& work);

  /// Waits for every queue of the device.
  void synchronize();
  /// Waits, and frees every block that is kept.
  void trim();

private:
  friend class allocation;

  struct pending_use {
    std::shared_ptr<timeline> work;
    std::uint64_t position;
  };
  struct free_block {
    void* data;
    std::vector<pending_use> uses;
  };
  using free_list = std::multimap<std::pair<reach_memory, std::size_t>, free_block>;

  allocation obtain(reach_memory memory, std::size_t bytes, const timeline* user, bool may_trim);
  void* reuse(reach_memory memory, std::size_t bytes, const timeline* user);
  void keep(reach_memory memory, void* data, std::size_t bytes);

  device& device_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<timeline>> timelines_;
  free_list free_;
  std::unordered_map<void*, unsigned> owners_; ///< How many each block has; 0 while it is kept.
  std::atomic<std::uint64_t> kept_bytes_{0};
};

} // namespace reach::core
