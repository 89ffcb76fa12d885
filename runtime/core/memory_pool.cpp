#include "core/memory_pool.hpp"

#include "core/address_map.hpp"
#include "core/device.hpp"
#include "core/error.hpp"

#include <algorithm>
#include <bit>

namespace reach::core {
namespace {

/// The pool is emptied when it keeps more than one part in this many of the device's memory.
constexpr std::uint64_t kept_fraction = 8;

/// Rounds up by at most an eighth, and at most 16 MiB, so that similar requests share blocks.
std::size_t block_size(std::size_t bytes) {
  const std::size_t step = std::clamp<std::size_t>(std::bit_floor(bytes) / 8, backend::alignment, 16U << 20U);
  return (bytes + step - 1) / step * step;
}

} // namespace

void allocation::give_back::operator()(void* data) const noexcept { pool->keep(memory, data, bytes); }

allocation memory_pool::allocate(reach_memory memory, std::size_t bytes, const timeline* user) {
  return obtain(memory, bytes, user, true);
}

allocation memory_pool::allocate_without_waiting(reach_memory memory, std::size_t bytes, const timeline* user) {
  return obtain(memory, bytes, user, false);
}

allocation memory_pool::obtain(reach_memory memory, std::size_t bytes, const timeline* user, bool may_trim) {
  if (bytes == 0)
    return {};
  backend& driver = device_.backend();
  const std::uint64_t limit = device_.properties().memory_bytes;
  const auto refuse = [&] {
    fail("cannot allocate ", bytes, " bytes on ", device_.info().id, ": not enough of its ", limit, " bytes are free");
  };
  if (bytes > limit)
    refuse();

  const std::size_t size = block_size(bytes);
  // The host writes to the other kinds outside the order of any queue.
  const bool is_ordered = memory == REACH_MEMORY_DEVICE;
  if (void* kept = reuse(memory, size, is_ordered ? user : nullptr))
    return {*this, memory, kept, size};

  if (may_trim && kept_bytes_ > limit / kept_fraction)
    trim();
  void* data = driver.allocate(memory, size);
  if (data == nullptr && may_trim) {
    trim();
    data = driver.allocate(memory, size);
  }
  if (data == nullptr)
    refuse();
  add_range(data, {&device_, memory, size});
  const std::scoped_lock lock(mutex_);
  owners_[data] = 1;
  return {*this, memory, data, size};
}

allocation memory_pool::share(reach_memory memory, void* data, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto known = owners_.find(data);
  if (known == owners_.end() || known->second == 0)
    return {};
  ++known->second;
  return {*this, memory, data, bytes};
}

void* memory_pool::reuse(reach_memory memory, std::size_t bytes, const timeline* user) {
  const auto is_over = [&](const pending_use& use) {
    return use.work.get() == user || use.work->completed.load(std::memory_order_acquire) >= use.position;
  };
  const std::scoped_lock lock(mutex_);
  // Equal keys keep their order of insertion, so if the oldest few blocks are busy the rest are too.
  int tries = 8;
  for (auto [at, end] = free_.equal_range({memory, bytes}); at != end && tries-- != 0; ++at) {
    if (std::ranges::all_of(at->second.uses, is_over)) {
      void* data = at->second.data;
      free_.erase(at);
      owners_[data] = 1;
      kept_bytes_ -= bytes;
      return data;
    }
  }
  return nullptr;
}

void memory_pool::keep(reach_memory memory, void* data, std::size_t bytes) {
  free_block block{data, {}};
  const std::scoped_lock lock(mutex_);
  if (--owners_[data] != 0)
    return;
  for (const auto& work : timelines_) {
    const std::uint64_t position = work->submitted.load(std::memory_order_acquire);
    if (work->completed.load(std::memory_order_acquire) < position)
      block.uses.push_back({work, position});
  }
  free_.emplace(std::pair(memory, bytes), std::move(block));
  kept_bytes_ += bytes;
}

void memory_pool::attach(std::shared_ptr<timeline> work) {
  const std::scoped_lock lock(mutex_);
  timelines_.push_back(std::move(work));
}

void memory_pool::detach(const timeline& work) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(timelines_, [&](const auto& each) { return each.get() == &work; });
}

void memory_pool::synchronize() {
  std::unique_lock lock(mutex_);
  const auto all = timelines_;
  lock.unlock();
  for (const auto& work : all)
    work->synchronize();
}

void memory_pool::trim() {
  backend& driver = device_.backend();
  std::unique_lock lock(mutex_);
  const free_list kept = std::exchange(free_, {});
  kept_bytes_ = 0;
  std::erase_if(owners_, [](const auto& block) { return block.second == 0; });
  lock.unlock();
  for (const auto& [kind, block] : kept) {
    for (const pending_use& use : block.uses)
      use.work->synchronize();
    remove_range(block.data);
    driver.release(kind.first, block.data, kind.second);
  }
}

} // namespace reach::core
