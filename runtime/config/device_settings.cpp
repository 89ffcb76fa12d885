#include "config/device_settings.hpp"

#include "config/json5.hpp"
#include "core/error.hpp"
#include "core/os.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <tuple>

namespace reach::core {
namespace {

constexpr std::array<std::string_view, 5> keys{"device_id", "threads", "pin", "mode", "modes"};
constexpr std::size_t keys_of_a_mode = 3;
constexpr unsigned largest_number = 4096;

std::vector<unsigned> read_cores(const config::value& pin) {
  const std::vector<unsigned> allowed = os::allowed_cores();
  if (pin.kind == config::value::type::boolean)
    return pin.text == "true" ? allowed : std::vector<unsigned>();
  std::vector<unsigned> cores;
  for (const config::value& each : pin.as_array()) {
    cores.push_back(each.as_count(0, largest_number));
    if (!std::ranges::binary_search(allowed, cores.back()) || cores.size() > largest_number)
      fail("cannot pin a thread to core ", cores.back(), ", which this process may not use");
  }
  return cores;
}

void apply(const config::value& object, const std::string& mode, device_settings& settings) {
  if (const config::value* number = object.find("device_id")) {
    const unsigned index = number->as_count(0, largest_number);
    settings.id = concat(mode, ":", index);
  }
  if (const config::value* threads = object.find("threads"))
    settings.threads = threads->as_count(1, largest_number);
  if (const config::value* pin = object.find("pin"))
    settings.cores = read_cores(*pin);
}

} // namespace

device_settings read_device_settings(std::string_view text, const std::function<std::string()>& default_id) {
  const config::value all = config::parse(text);
  std::ignore = all.as_object(keys);
  const config::value* named = all.find("mode");
  if (named != nullptr)
    config::expect_one_of(named->as_string(), modes, "mode");
  device_settings settings{.id = named != nullptr ? named->text : default_id()};
  const std::string mode = settings.id.substr(0, settings.id.find(':'));
  if (settings.id == mode)
    settings.id += ":0";
  apply(all, mode, settings);
  if (const config::value* overrides = all.find("modes")) {
    for (const config::value& each : overrides->as_object(modes)) {
      std::ignore = each.as_object(std::span(keys).first(keys_of_a_mode));
      if (each.key == mode)
        apply(each, mode, settings);
    }
  }
  return settings;
}

} // namespace reach::core
