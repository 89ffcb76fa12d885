#include "core/device_heap.hpp"

#include "core/address_map.hpp"
#include "core/device.hpp"
#include "core/error.hpp"
#include "core/os.hpp"

#include <algorithm>
#include <cstdint>

namespace reach::core {
namespace {

constexpr std::uint64_t default_bytes = std::uint64_t{1} << 30U;
/// Free lists link blocks by 32-bit counts of 16 bytes.
constexpr std::uint64_t max_mebibytes = 32768;

std::uint64_t configured_size(const device_properties& properties) {
  return os::mebibytes_in("REACH_HEAP_MIB", max_mebibytes)
      .value_or(std::min(default_bytes, properties.memory_bytes / 4));
}

} // namespace

abi::heap* device_heap::acquire(timeline& work) {
  const std::scoped_lock lock(mutex_);
  if (heap_ == nullptr) {
    size_ = configured_size(device_.properties());
    const std::uint64_t bytes = sizeof(abi::heap) + size_;
    heap_ = static_cast<abi::heap*>(device_.backend().allocate(REACH_MEMORY_DEVICE, bytes));
    if (heap_ == nullptr)
      fail("cannot allocate the ", size_, "-byte device heap on ", device_.info().id, "; REACH_HEAP_MIB sets its size");
    add_range(heap_, {&device_, REACH_MEMORY_DEVICE, bytes});
    clear(work);
  }
  ++users_;
  return heap_;
}

void device_heap::release(timeline& work) {
  const std::scoped_lock lock(mutex_);
  if (--users_ != 0)
    return;
  struct {
    std::uint64_t used;
    std::int64_t live_blocks;
  } state{};
  static_assert(offsetof(abi::heap, live_blocks) == offsetof(abi::heap, used) + sizeof state.used);
  work.submit().copy(&state, &heap_->used, sizeof state);
  work.synchronize();
  if (state.live_blocks == 0 && state.used > size_ / 16)
    clear(work);
}

void device_heap::clear(timeline& work) {
  const std::byte zero{};
  work.submit().fill(heap_, {&zero, 1}, sizeof(abi::heap));
  work.submit().copy(&heap_->size, &size_, sizeof size_);
  work.synchronize();
}

} // namespace reach::core
