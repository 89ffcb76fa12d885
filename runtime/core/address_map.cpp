#include "core/address_map.hpp"

#include "core/device.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>

namespace reach::core {
namespace {

struct loan {
  std::uintptr_t start;
  std::size_t bytes;
  std::weak_ptr<void> token;
};

struct address_map {
  std::list<loan> loans;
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

std::shared_ptr<void> add_loan(const void* start, std::size_t bytes) {
  address_map& map = shared_map();
  std::list<loan> added{{reinterpret_cast<std::uintptr_t>(start), bytes, {}}};
  std::shared_ptr<void> token(&added.front(), [&map, at = added.begin()](void* /*loan*/) {
    const std::scoped_lock lock(map.mutex);
    map.loans.erase(at);
  });
  added.front().token = token;
  const std::scoped_lock lock(map.mutex);
  map.loans.splice(map.loans.end(), added);
  return token;
}

std::weak_ptr<void> find_loan(const void* address) {
  address_map& map = shared_map();
  const std::scoped_lock lock(map.mutex);
  for (const loan& each : map.loans) {
    if (reinterpret_cast<std::uintptr_t>(address) - each.start < each.bytes)
      return each.token;
  }
  return {};
}

bool has_gpu_ranges() { return any_gpu_range.load(std::memory_order_relaxed); }

} // namespace reach::core
