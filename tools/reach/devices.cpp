#include "commands.hpp"

#include <reach/reach.hpp>

#include <cinttypes>
#include <cstdio>

void reach::tool::devices(arguments given) {
  if (!given.empty())
    throw error("'reach devices' takes no arguments");
  reach_device* preferred = nullptr;
  const std::string problem = reach_device_find(nullptr, &preferred) == REACH_OK ? "" : reach_last_error();
  for (const device each : device::all()) {
    const reach_device_info& info = each.info();
    std::printf("%-9s %s (%s, %u compute unit%s, %" PRIu64 " MiB)%s\n", info.id, info.name, info.target,
                info.compute_units, info.compute_units == 1 ? "" : "s", info.memory_bytes >> 20U,
                each.handle() == preferred ? " [default]" : "");
  }
  for (std::size_t index = 0; const reach_unavailable* each = reach_unavailable_at(index); ++index)
    std::printf("%-9s unavailable: %s\n", each->name, each->reason);
  if (!problem.empty())
    throw error(problem);
}
