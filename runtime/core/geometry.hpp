// Checks a launch's range against the limits, and chooses its group size.
#pragma once

#include "core/driver.hpp"

#include <cstdint>

namespace reach::core {

/// As in format::image.
struct merging {
  std::uint32_t count = 1;
  std::uint32_t group_width = 0;
};

struct launch_needs {
  bool observes_groups = true;
  std::uint8_t dimensions_read = 0;
  std::uint32_t max_group_items = abi::max_group_items;
  std::uint64_t static_local_bytes = 0;
  merging merged_items{};
};

/// Such as "640 x 480".
std::string to_string(const size3& size);

/// Fills in the header's sizes. Returns the number of groups in each dimension, which is 0 for an empty range.
size3 plan_launch(const reach_grid& grid, const launch_needs& needs, const device_properties& device,
                  abi::launch_header& header);

} // namespace reach::core
