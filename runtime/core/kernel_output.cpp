#include "core/kernel_output.hpp"

#include "format/printf_format.hpp"

#include <cstdio>
#include <cstring>
#include <string_view>

namespace reach::core {
namespace {

constexpr std::uint64_t capacity = std::uint64_t{64} << 20U;

/// Reads a record: numbers of their own size, and strings with their terminator.
class record_reader {
public:
  explicit record_reader(std::string_view record) : rest_(record) {}

  template <class T>
  T number() {
    T value{};
    std::memcpy(&value, rest_.data(), std::min(sizeof value, rest_.size()));
    rest_.remove_prefix(std::min(sizeof value, rest_.size()));
    return value;
  }

  std::string text() {
    const std::string value(rest_.substr(0, rest_.find('\0')));
    rest_.remove_prefix(std::min(value.size() + 1, rest_.size()));
    return value;
  }

private:
  std::string_view rest_;
};

void print_conversion(const std::string& spec, const format::printf_conversion& conversion, record_reader& record) {
  const int width = conversion.star_width ? record.number<int>() : 0;
  const int precision = conversion.star_precision ? record.number<int>() : 0;
  const auto print = [&](auto value) {
    if (conversion.star_width && conversion.star_precision)
      std::printf(spec.c_str(), width, precision, value);
    else if (conversion.star_width || conversion.star_precision)
      std::printf(spec.c_str(), conversion.star_width ? width : precision, value);
    else
      std::printf(spec.c_str(), value);
  };
  switch (conversion.argument) {
  case format::printf_argument::none:
    std::fputs(spec == "%%" ? "%" : spec.c_str(), stdout);
    break;
  case format::printf_argument::integer:
    print(record.number<int>());
    break;
  case format::printf_argument::long_integer:
    print(record.number<long long>());
    break;
  case format::printf_argument::real:
    print(record.number<double>());
    break;
  case format::printf_argument::long_real:
    print(record.number<long double>());
    break;
  case format::printf_argument::string:
    print(record.text().c_str());
    break;
  case format::printf_argument::pointer:
    print(record.number<void*>());
    break;
  }
}

void print_record(record_reader record) {
  const std::string text = record.text();
  const char* at = text.c_str();
  while (const char* percent = std::strchr(at, '%')) {
    std::fwrite(at, 1, static_cast<std::size_t>(percent - at), stdout);
    const format::printf_conversion conversion = format::parse_conversion(percent);
    print_conversion({percent, conversion.end}, conversion, record);
    at = conversion.end;
  }
  std::fputs(at, stdout);
}

} // namespace

kernel_output::kernel_output(device& on, timeline& work)
    : memory_(on.pool().allocate_without_waiting(REACH_MEMORY_DEVICE, sizeof(abi::output_log) + capacity)) {
  clear(work);
}

void kernel_output::clear(timeline& work) const {
  const abi::output_log empty{.used = 0, .capacity = capacity};
  work.submit().copy(log(), &empty, sizeof empty);
}

void kernel_output::flush(timeline& work) const {
  abi::output_log head{};
  work.submit().copy(&head, log(), sizeof head);
  work.synchronize();
  if (head.used == 0)
    return;
  std::string records(std::min(head.used, capacity), '\0');
  work.submit().copy(records.data(), log() + 1, records.size());
  clear(work);
  work.synchronize();

  // The first record that did not fit has a length of 0, if there was room for that.
  for (std::string_view rest = records; rest.size() >= sizeof(std::uint64_t);) {
    const auto length = record_reader(rest).number<std::uint64_t>();
    if (length < sizeof length || length > rest.size())
      break;
    print_record(record_reader(rest.substr(sizeof length, length - sizeof length)));
    rest.remove_prefix(length);
  }
  std::fflush(stdout);
}

} // namespace reach::core
