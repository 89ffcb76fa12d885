#pragma once

#include <reach/reach.hpp>

#include <cstdlib>
#include <string>
#include <vector>

/// What $REACH_DEVICE names, else all that this program's kernels can run on.
inline std::vector<std::string> tested_devices() {
  if (const char* named = std::getenv("REACH_DEVICE"))
    return {named};
  if (REACH_HAS_PLUGIN == 0)
    return {"host", "serial"};
  std::vector<std::string> ids;
  for (const reach::device each : reach::device::all())
    ids.push_back(each.id());
  return ids;
}
