#include "core/address_map.hpp"

#include "core/device.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

namespace reach::core {
namespace {

struct address_map {
  std::mutex mutex;
  std::map<std::uintptr_t, owned_range, std::greater<>> ranges;
};

address_map& shared_map() {
  static auto& map = *new address_map;
  return map;
}

std::atomic<bool> any_gpu_range{false};
std::atomic<std::uint64_t> removals{0};

} // namespace

void add_range(const void* start, const owned_range& range) {
  if (range.owner->properties().is_gpu)
    any_gpu_range = true;
  address_map& map = shared_map();
  const std::scoped_lock lock(map.mutex);
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  (map.ranges[address] = range).start = address;
}

void remove_range(const void* start) {
  address_map& map = shared_map();
  const std::scoped_lock lock(map.mutex);
  map.ranges.erase(reinterpret_cast<std::uintptr_t>(start));
  ++removals;
}

std::optional<owned_range> find_range(const void* address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  // Each launch asks about every pointer, and mostly about those of the launch before.
  struct recent {
    std::uint64_t removals;
    owned_range range;
  };
  thread_local std::array<recent, 16> recents{};
  recent& last = recents[at * 0x9E3779B97F4A7C15U >> 60U];
  const std::uint64_t now = removals.load(std::memory_order_acquire);
  if (last.removals == now && at - last.range.start < last.range.bytes)
    return last.range;

  address_map& map = shared_map();
  const std::scoped_lock lock(map.mutex);
  const auto below = map.ranges.lower_bound(at);
  if (below == map.ranges.end() || at - below->first > below->second.bytes)
    return std::nullopt;
  last = {now, below->second};
  return below->second;
}

bool has_gpu_ranges() { return any_gpu_range.load(std::memory_order_relaxed); }

} // namespace reach::core
