#include "config/json5.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstring>
#include <numeric>
#include <set>
#include <utility>

namespace reach::config {
namespace {

constexpr unsigned max_depth = 64;

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_number(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+'))
    word.remove_prefix(1);
  if (word.size() > 2 && (word.starts_with("0x") || word.starts_with("0X")))
    return word.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
  double number = 0;
  return word == "Infinity" || word == "NaN" ||
         (word.find_first_of("0123456789.") == 0 &&
          std::from_chars(word.begin(), word.end(), number).ptr == word.end());
}

void append_utf8(std::string& text, std::uint32_t point) {
  const unsigned following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((following == 0 ? 0 : 0xFF80U >> following) | (point >> (6 * following)));
  for (unsigned left = following; left-- != 0;)
    text += static_cast<char>(0x80U | ((point >> (6 * left)) & 0x3FU));
}

class parser {
public:
  explicit parser(std::string_view text) : whole_(text), rest_(text) {}

  value run() {
    take("\xEF\xBB\xBF");
    value result = read_value(0);
    skip_space();
    if (!rest_.empty())
      refuse("the end");
    return result;
  }

private:
  [[noreturn]] void refuse(std::string_view expected) const {
    const std::string_view before = whole_.substr(0, whole_.size() - rest_.size());
    core::fail("cannot read the configuration: expected ", expected, " at line ", std::ranges::count(before, '\n') + 1,
               ", column ", before.size() - before.find_last_of('\n'));
  }

  bool take(std::string_view start) {
    const bool is_there = rest_.starts_with(start);
    rest_.remove_prefix(is_there ? start.size() : 0);
    return is_there;
  }

  std::string_view take_while(const auto& holds) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, holds));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_space() {
    for (;;) {
      take_while([](unsigned char c) { return std::isspace(c) != 0; });
      if (take("//"))
        take_while([](char c) { return c != '\n'; });
      else if (!take("/*"))
        return;
      else if (const std::size_t end = rest_.find("*/"); end != std::string_view::npos)
        rest_.remove_prefix(end + 2);
      else
        refuse("the end of the comment");
    }
  }

  bool take_token(std::string_view token) {
    skip_space();
    return take(token);
  }

  std::uint32_t read_hex(std::size_t digits) {
    std::uint32_t number = 0;
    if (rest_.size() < digits ||
        std::from_chars(rest_.begin(), rest_.begin() + digits, number, 16).ptr != rest_.begin() + digits)
      refuse("hexadecimal digits");
    rest_.remove_prefix(digits);
    return number;
  }

  void read_escape(std::string& text) {
    if (take("x")) {
      append_utf8(text, read_hex(2));
    } else if (take("u")) {
      std::uint32_t point = read_hex(4);
      if (point >> 10U == 0x36 && take("\\u"))
        point = 0x10000 + ((point & 0x3FFU) << 10U) + (read_hex(4) & 0x3FFU);
      append_utf8(text, point);
    } else if (!take("\r\n") && !take("\n") && !rest_.empty()) {
      const std::size_t known = std::string_view("bfnrtv0").find(rest_.front());
      text += known == std::string_view::npos ? rest_.front() : "\b\f\n\r\t\v"[known];
      rest_.remove_prefix(1);
    }
  }

  [[nodiscard]] bool is_at_quote() const { return rest_.starts_with('"') || rest_.starts_with('\''); }

  std::string read_string() {
    const std::string_view quote = rest_.substr(0, 1);
    take(quote);
    std::string text;
    for (;;) {
      text += take_while([&](char c) { return c != quote.front() && c != '\\' && c != '\n'; });
      if (text.ends_with('\0'))
        refuse("text with no null character");
      if (take(quote))
        return text;
      if (!take("\\"))
        refuse("the closing quote");
      read_escape(text);
      if (text.ends_with('\0'))
        refuse("text with no null character");
    }
  }

  std::string read_key(std::set<std::string>& seen) {
    skip_space();
    const std::string key = is_at_quote() ? read_string() : std::string(take_while(is_word_character));
    if (key.empty())
      refuse("a key");
    if (!seen.insert(key).second)
      core::fail("cannot read the configuration: it has the key '", key, "' twice");
    if (!take_token(":"))
      refuse("':'");
    return key;
  }

  value read_members(value::type kind, std::string_view closing, unsigned depth) {
    if (depth == max_depth)
      refuse(core::concat("no more than ", max_depth, " levels"));
    value result{.kind = kind};
    std::set<std::string> keys;
    for (bool has_comma = true; !take_token(closing); has_comma = take_token(",")) {
      if (!has_comma)
        refuse(core::concat("',' or '", closing, "'"));
      std::string key = kind == value::type::object ? read_key(keys) : "";
      result.members.push_back(read_value(depth + 1));
      result.members.back().key = std::move(key);
    }
    return result;
  }

  value read_value(unsigned depth) {
    if (take_token("{"))
      return read_members(value::type::object, "}", depth);
    if (take("["))
      return read_members(value::type::array, "]", depth);
    if (is_at_quote())
      return {.kind = value::type::string, .text = read_string()};
    const std::string_view start = rest_;
    const std::string word(take_while([](char c) { return is_word_character(c) || c == '+' || c == '-' || c == '.'; }));
    if (word == "null" || word == "true" || word == "false")
      return {.kind = word == "null" ? value::type::null : value::type::boolean, .text = word};
    if (is_number(word))
      return {.kind = value::type::number, .text = word};
    rest_ = start;
    refuse("a value (text needs quotes)");
  }

  std::string_view whole_;
  std::string_view rest_;
};

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char each : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 1; k < row.size(); ++k) {
      const bool differs = std::tolower(each) != std::tolower(static_cast<unsigned char>(to[k - 1]));
      diagonal = std::exchange(row[k], std::min({row[k] + 1, row[k - 1] + 1, diagonal + (differs ? 1 : 0)}));
    }
  }
  return row.back();
}

std::string subject(const value& each) {
  return each.key.empty() ? "a value in the configuration" : "the configuration's '" + each.key + "'";
}

} // namespace

void value::expect(type wanted) const {
  constexpr std::array names{"null", "true or false", "a number", "a string", "an array", "an object"};
  if (kind != wanted)
    core::fail(subject(*this), " must be ", names[static_cast<unsigned>(wanted)]);
}

const std::string& value::as_string() const {
  expect(type::string);
  return text;
}

const std::vector<value>& value::as_array() const {
  expect(type::array);
  return members;
}

unsigned value::as_count(unsigned least, unsigned most) const {
  unsigned count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (kind != type::number || problem != std::errc() || *end != 0 || count < least || count > most)
    core::fail(subject(*this), " must be a whole number from ", least, " to ", most);
  return count;
}

const std::vector<value>& value::as_object(std::span<const std::string_view> keys) const {
  expect(type::object);
  for (const value& each : members)
    expect_one_of(each.key, keys, "key");
  return members;
}

const value* value::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &value::key);
  return found == members.end() ? nullptr : &*found;
}

value parse(std::string_view text) { return parser(text).run(); }

void expect_one_of(std::string_view word, std::span<const std::string_view> choices, std::string_view what) {
  constexpr std::size_t longest_compared = 256;
  if (std::ranges::find(choices, word) != choices.end())
    return;
  if (choices.empty())
    core::fail("unknown ", what, " '", word, "': there are none");
  const auto distance = [&](std::string_view each) {
    return edit_distance(word.substr(0, longest_compared), each.substr(0, longest_compared));
  };
  core::fail("unknown ", what, " '", word, "'; did you mean '", std::ranges::min(choices, {}, distance), "'?");
}

} // namespace reach::config
