#include "commands.hpp"

#include <reach/reach.hpp>

#include <cinttypes>

void reach::tool::cache(arguments given) {
  if (given.size() == 1 && (given.front() == "clear" || given.front() == "--clear"))
    detail::check(reach_cache_clear());
  else if (!given.empty())
    throw error("'reach cache' takes nothing, or 'clear'");
  reach_cache_info info{};
  detail::check(reach_cache_describe(&info));
  std::printf("folder   %s\nentries  %" PRIu64 "\nsize     %.1f MiB of %" PRIu64 "\n", info.folder, info.entries,
              static_cast<double>(info.bytes) / (1U << 20U), info.max_bytes >> 20U);
}
