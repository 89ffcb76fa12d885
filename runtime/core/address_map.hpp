// Which device owns which addresses, for all memory that the runtime has allocated.
#pragma once

#include <reach/reach.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace reach::core {

class device;

struct owned_range {
  device* owner = nullptr;
  reach_memory memory = REACH_MEMORY_DEVICE;
  std::size_t bytes = 0;
  std::uintptr_t start = 0; ///< Filled in by add_range.
};

void add_range(const void* start, const owned_range& range);
void remove_range(const void* start);

/// The range that holds `address`, or ends just before it.
std::optional<owned_range> find_range(const void* address);

/// Notes memory that someone else owns and a buffer wraps, for as long as the result lives.
std::shared_ptr<void> add_loan(const void* start, std::size_t bytes);
/// The oldest such loan that holds `address`. It has expired if there is none.
std::weak_ptr<void> find_loan(const void* address);

/// Whether any range has ever been out of the host's reach.
bool has_gpu_ranges();

} // namespace reach::core
