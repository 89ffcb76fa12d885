#include "api/boundary.hpp"
#include "core/registry.hpp"

using namespace reach;
using namespace reach::api;

reach_status reach_device_find(const char* id, reach_device** device) {
  return guarded(
      [&] { required(device, "result") = wrap(id == nullptr ? core::best_device() : core::find_device(id)); });
}

reach_status reach_device_find_plain(reach_device** device) {
  return guarded([&] { required(device, "result") = wrap(core::plain_device()); });
}

reach_device* reach_device_at(size_t index) {
  reach_device* found = nullptr;
  guarded([&] {
    if (const auto& devices = core::all_devices().devices; index < devices.size())
      found = wrap(*devices[index]);
  });
  return found;
}

const reach_unavailable* reach_unavailable_at(size_t index) {
  const reach_unavailable* found = nullptr;
  guarded([&] {
    if (const auto& unavailable = core::all_devices().unavailable; index < unavailable.size())
      found = &unavailable[index];
  });
  return found;
}

const reach_device_info* reach_device_describe(const reach_device* device) {
  return device == nullptr ? nullptr : &unwrap(device).info();
}

reach_status reach_device_trim(reach_device* device) {
  return guarded([&] {
    unwrap(device).backend();
    unwrap(device).pool().synchronize();
    unwrap(device).pool().trim();
  });
}
