// Reads JSON5.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reach::config {

struct value {
  enum class type : std::uint8_t { null, boolean, number, string, array, object };

  type kind = type::null;
  std::string key;  ///< Its name in the object that holds it.
  std::string text; ///< A string's contents, or any other scalar as it was written.
  std::vector<value> members;

  /// Each of these throws unless it is of that kind.
  void expect(type wanted) const;
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const std::vector<value>& as_array() const;
  [[nodiscard]] unsigned as_count(unsigned least, unsigned most) const;
  /// An object, which may have only these keys.
  [[nodiscard]] const std::vector<value>& as_object(std::span<const std::string_view> keys) const;
  /// Null if an object has no such member.
  [[nodiscard]] const value* find(std::string_view name) const;
};

/// Throws core::error, with the place, for text that is not JSON5 or is nested more than 64 deep.
value parse(std::string_view text);

/// Throws, suggesting the nearest, unless `word` is one of the choices. `what` is such as "key".
void expect_one_of(std::string_view word, std::span<const std::string_view> choices, std::string_view what);

} // namespace reach::config
