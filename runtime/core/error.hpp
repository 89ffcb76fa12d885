// The runtime's own exceptions. The C interface turns them into status codes.
#pragma once

#include "format/kernel.hpp"

#include <reach/reach.h>

#include <array>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace reach::core {

class error : public std::runtime_error {
public:
  explicit error(const std::string& message, reach_status status = REACH_ERROR)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] reach_status status() const { return status_; }

private:
  reach_status status_;
};

struct item_failure {
  std::string kernel;
  format::failure_site site;
  std::array<std::uint64_t, 3> item{};
};

class kernel_error : public error {
public:
  explicit kernel_error(item_failure details);
  [[nodiscard]] const item_failure& details() const { return details_; }

private:
  item_failure details_;
};

/// Joins strings and numbers.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw error(concat(parts...));
}

} // namespace reach::core
