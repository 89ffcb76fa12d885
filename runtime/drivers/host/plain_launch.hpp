// Runs kernels that were built without the plugin, as ordinary functions. Items that wait at a barrier are fibers.
#pragma once

#include "core/driver.hpp"
#include "core/error.hpp"

#include <optional>

namespace reach::drivers::host {

/// Calls `item(closure)` for each item, and returns the first failure.
std::optional<core::item_failure> launch_plain(const core::device_properties& device, const abi::launch_header& header,
                                               const core::size3& groups, void (*item)(const void*),
                                               const void* closure);

} // namespace reach::drivers::host
