#include "modules/cache.hpp"

#include "core/error.hpp"
#include "core/os.hpp"
#include "format/archive.hpp"
#include "format/envelope.hpp"
#include "modules/dependencies.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <tuple>

namespace reach::core::cache {
namespace {

constexpr std::string_view prefix = "reach-";
constexpr std::string_view suffix = ".entry";
constexpr std::size_t key_length = 32;
/// An entry's time says when it was last used, to within this.
constexpr std::int64_t touch_seconds = 600;

/// Empty if there is nowhere for it.
std::string folder() {
  if (const std::string named = os::environment("REACH_CACHE_DIR"); !named.empty())
    return os::expand_home(named);
  if (const std::string base = os::environment("XDG_CACHE_HOME"); base.starts_with('/'))
    return base + "/reach";
  const std::string home = os::environment("HOME");
  return home.empty() ? "" : home + "/.cache/reach";
}

std::uint64_t max_bytes() {
  return os::mebibytes_in("REACH_CACHE_MIB", std::uint64_t{1} << 24U).value_or(std::uint64_t{512} << 20U);
}

std::string path_of(const std::string& key) { return concat(folder(), "/", prefix, key, suffix); }

/// An entry, or what a killed process left of one.
bool is_ours(std::string_view name) {
  if (!name.starts_with(prefix) ||
      name.find_first_not_of("0123456789abcdef", prefix.size()) != prefix.size() + key_length)
    return false;
  name.remove_prefix(prefix.size() + key_length);
  return name == suffix || (name.starts_with(suffix) && name.ends_with(".partial"));
}

struct entry {
  std::string path;
  os::file_status status;
};

std::vector<entry> list() {
  std::vector<entry> entries;
  const std::string place = folder();
  for (const std::string& name : os::list_folder(place)) {
    std::string path = concat(place, "/", name);
    if (const auto found = is_ours(name) ? os::status(path) : std::nullopt; found && !found->is_folder)
      entries.push_back({std::move(path), *found});
  }
  return entries;
}

/// Removes the least recently used entries, so that `bytes` more fit.
void make_room(std::uint64_t bytes, std::uint64_t limit) {
  // Listing a large cache is slow, so a process does so again only after adding part of the room that it saw.
  static std::atomic<std::int64_t> allowance{0};
  allowance -= static_cast<std::int64_t>(bytes);
  if (allowance >= 0)
    return;
  std::vector<entry> entries = list();
  std::ranges::sort(entries, {}, [](const entry& each) { return each.status.seconds_since_written; });
  std::uint64_t total = bytes;
  for (const entry& each : entries)
    total += each.status.size;
  for (const std::uint64_t goal = total > limit ? limit / 8 * 7 : limit; total > goal && !entries.empty();
       entries.pop_back()) {
    os::remove_file(entries.back().path);
    total -= entries.back().status.size;
  }
  allowance = static_cast<std::int64_t>((limit - total) / 16);
}

} // namespace

std::optional<format::jit_result> find(const std::string& key) {
  const std::string path = path_of(key);
  os::file_status status;
  const auto bytes = folder().empty() ? std::nullopt : os::read_file(path, &status);
  // An entry is code, so one that another user could have written is never run.
  if (!bytes || !status.is_private)
    return std::nullopt;
  const format::opened envelope = format::open(format::content::cache_entry, *bytes);
  format::jit_result result;
  if (!envelope.error.empty() || !format::from_bytes(envelope.payload, result))
    return std::nullopt;
  const freshness state = revalidate(result.dependencies);
  if (state == freshness::outdated)
    return std::nullopt;
  if (state == freshness::restamped)
    store(key, result);
  else if (status.seconds_since_written > touch_seconds)
    os::touch(path);
  return result;
}

void store(const std::string& key, const format::jit_result& result) {
  const std::string bytes = format::seal(format::content::cache_entry, format::to_bytes(result));
  if (folder().empty() || bytes.size() > max_bytes())
    return;
  os::create_folder(folder());
  make_room(bytes.size(), max_bytes());
  std::ignore = os::replace_file(path_of(key), bytes, os::access::owner_only);
}

summary describe() {
  summary result{.folder = folder(), .max_bytes = max_bytes()};
  for (const entry& each : list()) {
    ++result.entries;
    result.bytes += each.status.size;
  }
  return result;
}

void clear() {
  for (const entry& each : list()) {
    if (!os::remove_file(each.path))
      fail("cannot remove '", each.path, "': ", os::last_problem());
  }
}

} // namespace reach::core::cache
