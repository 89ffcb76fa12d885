// Finds devices. A driver is loaded when one of its devices is first asked for.
#pragma once

#include "core/device.hpp"

#include <string_view>

namespace reach::core {

device& find_device(std::string_view id);

/// What $REACH_DEVICE names, else the first GPU, else the host.
device& best_device();

/// What $REACH_DEVICE names, else the host.
device& plain_device();

struct inventory {
  std::vector<device*> devices;
  std::vector<reach_unavailable> unavailable;
};

const inventory& all_devices();

} // namespace reach::core
