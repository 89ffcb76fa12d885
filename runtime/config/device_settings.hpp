#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace reach::core {

inline constexpr std::array<std::string_view, 5> modes{"host", "serial", "cuda", "hip", "opencl"};

struct device_settings {
  std::string id;              ///< With its number, such as "cuda:0".
  unsigned threads = 0;        ///< For the host; 0 if not given.
  std::vector<unsigned> cores; ///< For the host's threads to stay on.
};

/// Reads such as "{mode: 'cuda', device_id: 0}". With no mode, it starts from the id that `default_id` gives.
device_settings read_device_settings(std::string_view text, const std::function<std::string()>& default_id);

} // namespace reach::core
