#include "config/build_options.hpp"

#include "config/device_settings.hpp"
#include "config/json5.hpp"
#include "core/error.hpp"
#include "core/os_files.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <span>

namespace reach::core {
namespace {

constexpr std::array<std::string_view, 5> keys{"defines", "include_paths", "flags", "entries", "modes"};

template <class Real>
std::string real_literal(Real number, const char* suffix, const char* builtin_suffix) {
  std::array<char, 64> digits{};
  std::to_chars(digits.begin(), digits.end(), std::abs(number), std::chars_format::hex);
  const std::string magnitude = std::isnan(number)   ? concat("__builtin_nan", builtin_suffix, "(\"\")")
                                : std::isinf(number) ? concat("__builtin_inf", builtin_suffix, "()")
                                                     : concat("0x", digits.data(), suffix);
  return std::signbit(number) ? "(-" + magnitude + ")" : magnitude;
}

/// #if can use it too. The negation of the lowest value would not be of its type.
std::string signed_literal(std::int64_t number, const char* suffix) {
  return number < 0 ? concat("(-", -(number + 1), suffix, " - 1)") : concat(number, suffix);
}

template <class T>
T read(const reach_argument& argument) {
  T number{};
  std::memcpy(&number, value_of(argument), sizeof number);
  return number;
}

std::string literal_of(const reach_argument& number) {
  const auto is = [&](reach_kind kind, std::size_t size) {
    return number.type.kind == kind && number.type.size == size;
  };
  if (is(REACH_KIND_BOOL, 1))
    return read<std::uint8_t>(number) != 0 ? "true" : "false";
  if (is(REACH_KIND_REAL, sizeof(float)))
    return real_literal(read<float>(number), "F", "f");
  if (is(REACH_KIND_REAL, sizeof(double)))
    return real_literal(read<double>(number), "", "");
  if (is(REACH_KIND_REAL, sizeof(long double)) && number.address != nullptr)
    return real_literal(read<long double>(number), "L", "l");
  for (const unsigned size : {1U, 2U, 4U, 8U}) {
    std::uint64_t bits = 0;
    if (number.type.size == size)
      std::memcpy(&bits, value_of(number), size);
    const unsigned unused = 64 - (8 * size);
    if (is(REACH_KIND_SIGNED, size))
      return signed_literal(static_cast<std::int64_t>(bits << unused) >> unused, size == 8 ? "L" : "");
    if (is(REACH_KIND_UNSIGNED, size))
      return concat(bits, size == 8 ? "UL" : size == 4 ? "U" : "");
  }
  fail("cannot define a macro as ", describe(number.type));
}

/// JSON5's numbers are C++'s, but for a few spellings.
std::string literal_of(const config::value& written) {
  if (written.kind != config::value::type::number && written.kind != config::value::type::boolean)
    return written.as_string();
  const bool is_negative = written.text.starts_with('-');
  std::string magnitude = written.text.substr(is_negative || written.text.starts_with('+') ? 1 : 0);
  if (magnitude == "Infinity" || magnitude == "NaN")
    magnitude = real_literal(magnitude == "NaN" ? NAN : HUGE_VAL, "", "");
  else if (magnitude.find_first_not_of("0123456789") == std::string::npos)
    magnitude.erase(0, std::min(magnitude.find_first_not_of('0'), magnitude.size() - 1)); // It is not octal.
  return is_negative ? "(-" + magnitude + ")" : magnitude;
}

void add_definition(build_options::settings& to, std::string_view name, std::string_view text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; };
  const auto is_in_list = [&](unsigned char c) { return is_plain(c) || c == ',' || c == ' ' || c == '.'; };
  const std::string_view bare = name.substr(0, name.find('('));
  const std::string_view list = name.substr(bare.size());
  if (bare.empty() || !std::ranges::all_of(bare, is_plain) ||
      std::isdigit(static_cast<unsigned char>(bare.front())) != 0 ||
      !(list.empty() || (list.ends_with(')') && std::ranges::all_of(list.substr(1, list.size() - 2), is_in_list))))
    fail("cannot define '", name, "': it is not the name of a macro");
  // A macro is one line. Were it split, its later lines would be source of their own.
  std::string line(text.substr(0, text.find_last_not_of(" \r\n") + 1));
  if (line.ends_with('\\') ||
      (line.find_first_of("\r\n") != std::string::npos && line.find("//") < line.find_last_of("\r\n")))
    fail("cannot define '", name, "': a // comment or a final backslash would hide part of its text");
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  to.definitions[std::string(bare)] = concat("#define ", name, " ", line, "\n");
}

void add_include_path(build_options::settings& to, std::string_view path) {
  if (path.empty())
    fail("an include path cannot be empty");
  // A path that starts with = or - would mean something else.
  to.flags.push_back((path.starts_with('=') || path.starts_with('-') ? "-I./" : "-I") + os::expand_home(path));
}

build_options::settings read_settings(const config::value& object, std::span<const std::string_view> allowed) {
  build_options::settings result;
  for (const config::value& each : object.as_object(allowed)) {
    if (each.key == "defines") {
      each.expect(config::value::type::object);
      for (const config::value& definition : each.members)
        add_definition(result, definition.key, literal_of(definition));
    } else if (each.key != "modes") {
      for (const config::value& element : each.as_array()) {
        if (each.key == "include_paths")
          add_include_path(result, element.as_string());
        else
          (each.key == "flags" ? result.flags : result.entries).push_back(element.as_string());
      }
    }
  }
  return result;
}

} // namespace

build_options::build_options(std::string_view configuration) {
  const config::value all = config::parse(configuration);
  common_ = read_settings(all, keys);
  if (const config::value* overrides = all.find("modes")) {
    for (const config::value& each : overrides->as_object(modes))
      by_mode_[each.key] = read_settings(each, std::span(keys).first(keys.size() - 1));
  }
}

void build_options::define(std::string_view name, std::string_view text) {
  add_definition(common_, name, text);
  for (auto& [mode, own] : by_mode_)
    own.definitions.erase(std::string(name.substr(0, name.find('('))));
}

void build_options::define(std::string_view name, const reach_argument& number) { define(name, literal_of(number)); }

void build_options::add_include_path(std::string_view path) { core::add_include_path(common_, path); }

void build_options::apply(std::string_view mode, format::source_job& job) const {
  settings all = common_;
  if (const auto own = by_mode_.find(mode); own != by_mode_.end()) {
    for (const auto& [name, line] : own->second.definitions)
      all.definitions[name] = line;
    all.flags.insert(all.flags.end(), own->second.flags.begin(), own->second.flags.end());
    all.entries.insert(all.entries.end(), own->second.entries.begin(), own->second.entries.end());
  }
  job.flags = std::move(all.flags);
  job.entries = std::move(all.entries);
  for (auto& [name, line] : all.definitions)
    job.definitions.push_back(std::move(line));
}

} // namespace reach::core
