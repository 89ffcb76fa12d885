// The syntax of printf formats, shared by the device, which logs the arguments, and the host, which prints them.
#pragma once

#include <cstdint>

namespace reach::format {

enum class printf_argument : std::uint8_t { none, integer, long_integer, real, long_real, string, pointer };

struct printf_conversion {
  const char* end = nullptr; ///< Just past the conversion letter.
  bool star_width = false;
  bool star_precision = false;
  int precision = -1;
  printf_argument argument = printf_argument::none; ///< none for "%%" and for what is not supported, such as "%n".
};

/// Reads the conversion that starts at `percent`.
constexpr printf_conversion parse_conversion(const char* percent) {
  printf_conversion result;
  unsigned longs = 0;
  bool long_real = false;
  for (const char* at = percent + 1;; ++at) {
    const char c = *at;
    if (c == '*') {
      (result.precision < 0 ? result.star_width : result.star_precision) = true;
    } else if (c == '.') {
      result.precision = 0;
    } else if (c >= '0' && c <= '9') {
      if (result.precision >= 0 && result.precision < 100'000'000)
        result.precision = (result.precision * 10) + (c - '0');
    } else if (c == 'l' || c == 'j' || c == 'z' || c == 't') {
      ++longs;
    } else if (c == 'L') {
      long_real = true;
    } else if (c != '-' && c != '+' && c != ' ' && c != '#' && c != '\'' && c != 'h') {
      const char lower = static_cast<char>(c | 0x20);
      if (c == 'd' || c == 'i' || c == 'u' || c == 'o' || lower == 'x' || c == 'c')
        result.argument = longs != 0 ? printf_argument::long_integer : printf_argument::integer;
      else if (lower == 'f' || lower == 'e' || lower == 'g' || lower == 'a')
        result.argument = long_real ? printf_argument::long_real : printf_argument::real;
      else if (c == 's' && longs == 0)
        result.argument = printf_argument::string;
      else if (c == 'p')
        result.argument = printf_argument::pointer;
      result.end = c == 0 ? at : at + 1;
      return result;
    }
  }
}

} // namespace reach::format
