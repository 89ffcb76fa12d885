#include "core/registry.hpp"

#include "config/device_settings.hpp"
#include "core/error.hpp"
#include "core/os.hpp"

#include <array>
#include <charconv>
#include <cstring>
#include <mutex>
#include <span>

namespace reach::core {
namespace {

struct driver {
  const char* name;
  discovery (*discover)();
  bool is_numbered;
  std::once_flag loaded{};
  std::vector<device*> devices{};
  std::vector<discovery::skipped_device> skipped{};
};

// Best first. Nothing here is ever destroyed, so that the destructors of globals can still use devices.
std::span<driver> known_drivers() {
  static auto& all = *new std::array<driver, 5>{{{"cuda", drivers::discover_cuda, true},
                                                 {"hip", drivers::discover_hip, true},
                                                 {"opencl", drivers::discover_opencl, true},
                                                 {"host", drivers::discover_host, false},
                                                 {"serial", drivers::discover_serial, false}}};
  return all;
}

driver& load(driver& which) {
  std::call_once(which.loaded, [&] {
    try {
      discovery found = which.discover();
      for (auto& each : found.devices) {
        std::string id = which.is_numbered ? concat(which.name, ":", which.devices.size()) : which.name;
        which.devices.push_back(new device(std::move(id), std::move(each)));
      }
      for (const auto& [name, reason] : found.skipped)
        which.skipped.push_back({concat(which.name, " (", name, ")"), reason});
      if (which.devices.empty() && which.skipped.empty())
        which.skipped.push_back({which.name, "it has no devices"});
    } catch (const error& problem) {
      which.skipped.push_back({which.name, problem.what()});
    }
  });
  return which;
}

[[noreturn]] void fail_as_missing(std::string_view id, const driver& owner) {
  std::string reasons;
  if (!owner.devices.empty())
    reasons = concat("the last ", owner.name, " device is ", owner.devices.back()->info().id);
  for (const auto& [name, reason] : owner.skipped)
    reasons += concat(reasons.empty() ? "" : "; ", name == owner.name ? "" : name + ": ", reason);
  fail("device '", id, "' is unavailable: ", reasons);
}

device& first_gpu_or_host() {
  for (driver& each : known_drivers()) {
    for (device* candidate : load(each).devices) {
      if (candidate->properties().is_gpu)
        return *candidate;
    }
  }
  return find_device("host");
}

device& configured_device(std::string_view text) {
  const device_settings settings = read_device_settings(text, [] {
    const std::string named = os::environment("REACH_DEVICE");
    return std::string(named.empty() || named.find('{') != std::string::npos ? first_gpu_or_host().info().id : named);
  });
  device& plain = find_device(settings.id);
  if (settings.id != "host:0" || (settings.threads == 0 && settings.cores.empty()))
    return plain;
  const unsigned threads = settings.threads != 0 ? settings.threads : static_cast<unsigned>(settings.cores.size());
  static std::mutex mutex;
  static auto& hosts = *new std::map<std::pair<unsigned, std::vector<unsigned>>, device*>;
  const std::scoped_lock lock(mutex);
  device*& known = hosts[{threads, settings.cores}];
  if (known == nullptr)
    known = new device("host", drivers::create_host(threads, settings.cores));
  return *known;
}

device* named_by_environment() {
  const std::string id = os::environment("REACH_DEVICE");
  return id.empty() ? nullptr : &find_device(id);
}

} // namespace

device& find_device(std::string_view id) {
  if (id.find('{') != std::string_view::npos)
    return configured_device(id);
  const std::string_view name = id.substr(0, id.find(':'));
  std::size_t index = 0;
  bool is_well_formed = true;
  if (name.size() != id.size()) {
    const auto [end, problem] = std::from_chars(id.begin() + name.size() + 1, id.end(), index);
    is_well_formed = problem == std::errc() && end == id.end();
  }
  for (driver& each : known_drivers()) {
    if (!is_well_formed || name != each.name)
      continue;
    if (index >= load(each).devices.size())
      fail_as_missing(id, each);
    return *each.devices[index];
  }
  fail("unknown device '", id, "': use host, serial, cuda[:N], hip[:N] or opencl[:N]");
}

device& best_device() {
  if (device* named = named_by_environment())
    return *named;
  return first_gpu_or_host();
}

device& plain_device() {
  device* named = named_by_environment();
  return named != nullptr ? *named : find_device("host");
}

const inventory& all_devices() {
  static const inventory* const all = [] {
    auto* found = new inventory;
    for (driver& each : known_drivers()) {
      load(each);
      found->devices.insert(found->devices.end(), each.devices.begin(), each.devices.end());
      for (const auto& [name, reason] : each.skipped)
        found->unavailable.push_back({name.c_str(), reason.c_str()});
    }
    return found;
  }();
  return *all;
}

} // namespace reach::core
