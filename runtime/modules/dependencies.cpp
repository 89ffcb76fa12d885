#include "modules/dependencies.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <optional>

namespace reach::core {
namespace {

using state = format::dependency::state;

/// File systems keep times as coarsely as this, so a file this new can change again and keep its stamp.
constexpr std::int64_t coarsest_seconds = 2;

state state_of(const std::optional<os::file_status>& found) {
  return !found ? state::absent : found->is_folder ? state::folder : state::file;
}

} // namespace

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<char, 33> text{};
  std::snprintf(text.data(), text.size(), "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return text.data();
}

format::dependency on_contents(std::string path, const os::file_status& before, std::string_view contents) {
  return {std::move(path), state::file, before.seconds_since_changed > coarsest_seconds ? before.stamp : "",
          digest(contents)};
}

format::dependency on_identity(const std::string& path) {
  const auto found = os::status(path);
  return {.path = path, .found = state_of(found), .stamp = found ? found->stamp : ""};
}

format::dependency on_existence(const std::string& path) { return {.path = path, .found = state_of(os::status(path))}; }

freshness revalidate(std::vector<format::dependency>& dependencies) {
  freshness result = freshness::current;
  for (format::dependency& each : dependencies) {
    const auto found = os::status(each.path);
    if (state_of(found) != each.found)
      return freshness::outdated;
    if (!found || found->stamp == each.stamp || (each.stamp.empty() && each.digest.empty()))
      continue;
    const auto contents = each.digest.empty() ? std::nullopt : os::read_file(each.path);
    if (!contents)
      return freshness::outdated;
    format::dependency now = on_contents(each.path, *found, *contents);
    if (now.digest != each.digest)
      return freshness::outdated;
    result = now.stamp.empty() ? result : freshness::restamped;
    each = std::move(now);
  }
  return result;
}

} // namespace reach::core
