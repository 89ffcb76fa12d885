#pragma once

#include <reach/runtime/error.hpp>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <string>

namespace reach {
namespace detail {

template <std::integral Integer>
std::size_t to_size(Integer value, const char* what) {
  if constexpr (std::signed_integral<Integer>) {
    if (value < 0)
      raise(error(std::string(what) + " cannot be negative, but is " + std::to_string(value)));
  }
  return static_cast<std::size_t>(value);
}

} // namespace detail

/// One to three sizes. Dimension 0 is the one whose neighbours are adjacent in memory.
class extent {
public:
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  extent(X x, Y y = 1, Z z = 1)
      : sizes_{detail::to_size(x, "an extent"), detail::to_size(y, "an extent"), detail::to_size(z, "an extent")} {}

  std::size_t operator[](unsigned dimension) const noexcept { return sizes_[dimension]; }

private:
  std::size_t sizes_[3];
};

/// The items of a launch: `n`, `grid{{width, height}}` or, with a group size, `grid{{width, height}, {16, 16}}`.
class grid {
public:
  grid(std::integral auto items) : grid(extent(items)) {}
  explicit grid(extent items) : shape_{{items[0], items[1], items[2]}, {0, 0, 0}, 0, 0} {}

  /// The group size must divide the range. Each group gets `local_bytes` of memory, as reach::launch_local.
  grid(extent items, extent group, std::size_t local_bytes = 0)
      : shape_{{items[0], items[1], items[2]}, {group[0], group[1], group[2]}, local_bytes, 0} {}

  [[nodiscard]] const reach_grid& shape() const noexcept { return shape_; }

private:
  reach_grid shape_;
};

} // namespace reach
