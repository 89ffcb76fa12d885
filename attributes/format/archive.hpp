// Turns plain structs into bytes and back. A struct takes part by listing its members in `fields`.
// Numbers are LEB128; strings and lists are a count and then their elements.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace reach::format {

template <class T>
concept number = std::is_unsigned_v<T> || std::is_enum_v<T>;

class writer {
public:
  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }
  std::string take() { return std::move(bytes_); }

private:
  void put(number auto value) {
    auto rest = static_cast<std::uint64_t>(value);
    for (; rest >= 0x80; rest >>= 7U)
      bytes_ += static_cast<char>(rest | 0x80U);
    bytes_ += static_cast<char>(rest);
  }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list)
      put(element);
  }
  template <class T>
    requires std::is_class_v<T>
  void put(const T& record) {
    T::fields(record, *this);
  }

  std::string bytes_;
};

/// Takes any bytes: once they run out or make no sense, it yields zeroes and `succeeded` is false.
class reader {
public:
  explicit reader(std::string_view bytes) : rest_(bytes) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }
  [[nodiscard]] bool succeeded() const { return !failed_ && rest_.empty(); }

private:
  template <number T>
  void get(T& value) {
    std::uint64_t wide = 0;
    for (unsigned shift = 0;; shift += 7) {
      failed_ = failed_ || rest_.empty() || shift >= 64;
      if (failed_)
        return;
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      wide |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80)
        break;
    }
    value = static_cast<T>(wide);
    failed_ = static_cast<std::uint64_t>(value) != wide;
  }
  std::size_t count() {
    std::size_t size = 0;
    get(size);
    failed_ = failed_ || size > rest_.size();
    return failed_ ? 0 : size;
  }
  void get(std::string& text) {
    const std::size_t size = count();
    text = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (std::size_t left = count(); left != 0 && !failed_; --left)
      get(list.emplace_back());
  }
  template <class T>
    requires std::is_class_v<T>
  void get(T& record) {
    T::fields(record, *this);
  }

  std::string_view rest_;
  bool failed_ = false;
};

template <class T>
std::string to_bytes(const T& value) {
  writer out;
  out(value);
  return out.take();
}

template <class T>
[[nodiscard]] bool from_bytes(std::string_view bytes, T& value) {
  reader in(bytes);
  in(value);
  return in.succeeded();
}

} // namespace reach::format
