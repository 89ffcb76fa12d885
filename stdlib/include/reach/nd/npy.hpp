// NumPy's .npy files.
#pragma once

#include <reach/nd/axes.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <limits>
#include <vector>

namespace reach::nd {

/// Elements in host memory, in row-major order.
template <class T, std::size_t Rank>
class host_array {
public:
  explicit host_array(const nd::shape<Rank>& sizes) : sizes_(detail::checked(sizes)), cells_(detail::product(sizes)) {}

  [[nodiscard]] const nd::shape<Rank>& shape() const { return sizes_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(cells_.data()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(cells_.data()); }
  [[nodiscard]] view_of<T, Rank> view() & { return nd::view(data(), sizes_); }
  [[nodiscard]] view_of<const T, Rank> view() const& { return nd::view(data(), sizes_); }
  void view() && = delete;

private:
  struct cell { // std::vector<bool> has no array.
    T value;
  };
  nd::shape<Rank> sizes_;
  std::vector<cell> cells_;
};

namespace detail {

/// NumPy's name for a type, without the byte order.
template <class T>
std::string npy_type() {
  const char kind = [] {
    if constexpr (std::is_class_v<T> && std::numeric_limits<T>::is_iec559) {
      return 'f';
    } else if constexpr (requires(T number) { number.imag(); }) {
      return 'c';
    } else {
      static_assert(std::is_arithmetic_v<T>, ".npy files hold bools, integers, floats, halves and complex numbers");
      return std::same_as<T, bool> ? 'b' : std::floating_point<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    }
  }();
  return kind + std::to_string(sizeof(T));
}

/// A template only so that programs that open no file do not compile it.
template <class = void>
class npy_file {
public:
  npy_file(std::string path, const char* mode)
      : path_(std::move(path)), file_(std::fopen(reach::detail::c_string(path_), mode)) {
    if (file_ == nullptr)
      refuse(std::strerror(errno));
  }
  npy_file(const npy_file&) = delete;
  npy_file& operator=(const npy_file&) = delete;
  ~npy_file() { std::fclose(file_); }

  [[noreturn]] void refuse(const auto&... parts) const { fail(path_, ": ", parts...); }

  void write(const void* bytes, std::size_t count) const {
    if (std::fwrite(bytes, 1, count, file_) != count || std::fflush(file_) != 0)
      refuse(std::strerror(errno));
  }

  void read(void* bytes, std::size_t count) const {
    if (count != 0 && std::fread(bytes, 1, count, file_) != count)
      refuse("the file is cut short");
  }

  /// Checked before allocating, so that a damaged header cannot ask for all memory.
  void require_left(std::size_t count, std::size_t each) const {
    const long here = std::ftell(file_);
    const long end = std::fseek(file_, 0, SEEK_END) == 0 ? std::ftell(file_) : -1;
    if (here < 0 || end < 0 || std::fseek(file_, here, SEEK_SET) != 0)
      refuse(std::strerror(errno));
    if (count > static_cast<std::size_t>(end - here) / each)
      refuse("the file is cut short");
  }

  void read_header() {
    unsigned char start[12] = {};
    const bool is_whole = std::fread(start, 1, 8, file_) == 8;
    if (std::memcmp(start, "PK", 2) == 0)
      refuse("a zip archive, such as a .npz file; unzip it and load one of its .npy files");
    if (!is_whole || std::memcmp(start, "\x93NUMPY", 6) != 0 || start[6] < 1 || start[6] > 3)
      refuse("not a .npy file of version 1 to 3");
    read(start + 8, start[6] == 1 ? 2 : 4);
    const std::size_t length = start[8] | start[9] << 8U | start[10] << 16U | std::size_t{start[11]} << 24U;
    require_left(length, 1);
    header_.resize(length);
    read(header_.data(), length);
    for (char& each : header_)
      each = each == '"' ? '\'' : each;
  }

  /// The text of a value in the header's dictionary: from after `opening` to before one of `closing`.
  [[nodiscard]] std::string field(const std::string& key, const char* opening, const char* closing) const {
    const std::size_t first = header_.find_first_of(opening, header_.find(':', header_.find('\'' + key + '\'')));
    const std::size_t last = first == std::string::npos ? first : header_.find_first_of(closing, first + 1);
    if (last == std::string::npos)
      refuse("the header has no ", key);
    return header_.substr(first + 1, last - first - 1);
  }

  /// NumPy's name for the elements' type, always after a byte order.
  [[nodiscard]] std::string type() const {
    if (field("descr", ":", "'").find('[') != std::string::npos)
      refuse("the elements are records; save each field as an array of its own");
    const std::string name = field("descr", "'", "'");
    return name.find_first_of("<>|=") == 0 ? name : '<' + name;
  }

  template <std::size_t Rank>
  [[nodiscard]] shape<Rank> sizes() const {
    const std::string text = field("shape", "(", ")");
    shape<Rank> result{};
    std::size_t found = 0;
    for (std::size_t at = 0; (at = text.find_first_not_of(", ", at)) != std::string::npos; ++found) {
      const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
      if (digits == 0 || digits > 18)
        refuse("the shape (", text, ") is not valid");
      if (found + 1 <= Rank)
        result[found] = std::stoull(text.substr(at, digits));
      at += digits + (text[at + digits] == 'L' ? 1 : 0); // Python 2 wrote (2L, 3L).
    }
    if (found != Rank)
      refuse("the shape is (", text, "), but rank ", Rank, " was asked for");
    return checked(result);
  }

private:
  std::string path_;
  std::FILE* file_;
  std::string header_;
};

} // namespace detail

/// Writes a view whose elements the host can read.
template <viewable V>
void save_npy(const std::string& path, const V& v) {
  using element = value_t<V>;
  const auto whole = as_slice(v);
  std::string sizes;
  detail::append(sizes, whole.shape());
  sizes.insert(sizes.size() - 1, V::rank == 1 ? "," : "");
  std::string header =
      "{'descr': '<" + detail::npy_type<element>() + "', 'fortran_order': False, 'shape': " + sizes + "}";
  header.append(63 - ((header.size() + 10) % 64), ' ') += '\n';
  const unsigned char length[] = {static_cast<unsigned char>(header.size()),
                                  static_cast<unsigned char>(header.size() >> 8U)};
  const detail::npy_file<std::void_t<V>> file(path, "wb");
  file.write("\x93NUMPY\x01", 8);
  file.write(length, 2);
  file.write(header.data(), header.size());
  host_array<element, 1> piece({std::min<std::size_t>(whole.size(), 1U << 16U)});
  for (std::size_t first = 0; first < whole.size(); first += piece.size()) {
    const std::size_t count = std::min(piece.size(), whole.size() - first);
    for (std::size_t i = 0; i != count; ++i)
      piece.data()[i] = whole.element(first + i);
    file.write(piece.data(), count * sizeof(element));
  }
}

/// Reads a file of exactly this type and rank, in either byte order and either element order.
template <class T, std::size_t Rank>
host_array<T, Rank> load_npy(const std::string& path) {
  detail::npy_file<std::void_t<T>> file(path, "rb");
  file.read_header();
  const std::string type = file.type();
  if (type.substr(1) != detail::npy_type<T>())
    file.refuse("the elements are '", type, "', but '<", detail::npy_type<T>(), "' was asked for");
  const shape<Rank> sizes = file.template sizes<Rank>();
  file.require_left(detail::product(sizes), sizeof(T));
  host_array<T, Rank> stored(sizes);
  auto* bytes = reinterpret_cast<unsigned char*>(stored.data());
  const std::size_t byte_count = stored.size() * sizeof(T);
  file.read(bytes, byte_count);
  const std::size_t word = type[1] == 'c' ? sizeof(T) / 2 : sizeof(T);
  for (std::size_t at = 0; type[0] == '>' && at != byte_count; at += word) {
    for (std::size_t i = 0; i != word / 2; ++i)
      std::swap(bytes[at + i], bytes[at + word - 1 - i]);
  }
  for (std::size_t at = 0; std::same_as<T, bool> && at != byte_count; ++at)
    bytes[at] = bytes[at] != 0 ? 1 : 0;
  if constexpr (Rank > 1) {
    if (file.field("fortran_order", ":", ",}").find("True") != std::string::npos) {
      host_array<T, Rank> ordered(sizes);
      const auto by_columns = transposed(ordered.view());
      for (std::size_t nth = 0; nth != stored.size(); ++nth)
        by_columns.element(nth) = stored.data()[nth];
      return ordered;
    }
  }
  return stored;
}

} // namespace reach::nd
