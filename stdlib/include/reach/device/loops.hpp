// Loop-style kernels. The loops share their iterations among whatever groups and items were launched, so the result
// does not depend on the launch, and outside a kernel they are plain serial loops.
#pragma once

#include <reach/device/group.hpp>

#include <array>
#include <concepts>

namespace reach {
namespace detail {

/// A range-for destroys it however the loop ends.
template <bool Waits>
struct loop_end {
  loop_end() = default;
  loop_end(const loop_end&) = delete;
  loop_end& operator=(const loop_end&) = delete;
  ~loop_end() {
    if constexpr (Waits)
      barrier();
  }
};

/// Gives `value(n)` for this group's or this item's share of [0, count).
template <bool OverItems, class Value>
class shared_loop {
public:
  shared_loop(std::size_t count, Value value) : count_(count), value_(value) {}

  [[nodiscard]] shared_loop begin() const { return *this; }
  [[nodiscard]] loop_end<OverItems> end() const { return {}; }
  auto operator*() const { return value_(next_); }
  void operator++() { next_ += OverItems ? local_linear_size() : group_count(0) * group_count(1) * group_count(2); }
  bool operator!=(const loop_end<OverItems>& /*end*/) const { return next_ < count_; }

private:
  std::size_t next_ =
      OverItems ? local_linear_id() : group_id(0) + (group_count(0) * (group_id(1) + (group_count(1) * group_id(2))));
  std::size_t count_;
  Value value_;
};

/// As in `for (i = 0; i < count; ++i)`, a negative count is an empty loop.
constexpr std::size_t trips(std::integral auto count) { return count > 0 ? static_cast<std::size_t>(count) : 0; }

template <bool OverItems, class... Counts>
auto loop_over(Counts... counts) {
  const auto index = [sizes = std::array{trips(counts)...}](std::size_t nth) {
    auto result = sizes;
    for (std::size_t d = 0; d + 1 < sizes.size(); nth /= sizes[d++])
      result[d] = nth % sizes[d];
    result.back() = nth;
    if constexpr (sizeof...(Counts) == 1)
      return result[0];
    else
      return result;
  };
  return shared_loop<OverItems, decltype(index)>((trips(counts) * ...), index);
}

} // namespace detail

/// `for (auto g : groups(n))` or `for (auto [x, y] : groups(width, height))`. All items of a group run each of its
/// iterations.
auto groups(std::integral auto count, std::integral auto... more) { return detail::loop_over<false>(count, more...); }

/// The same over a group's items, with a barrier after the loop. These loops do not nest: give more counts instead.
auto items(std::integral auto count, std::integral auto... more) { return detail::loop_over<true>(count, more...); }

/// The indices [first, first + size). A loop over it is a loop over items.
struct tile {
  std::size_t first;
  std::size_t size;

  [[nodiscard]] auto begin() const {
    const auto index = [start = first](std::size_t nth) { return start + nth; };
    return detail::shared_loop<true, decltype(index)>(size, index);
  }
  [[nodiscard]] static detail::loop_end<true> end() { return {}; }
};

/// A loop over groups that cuts [0, count) into tiles, of which the last may be short.
auto tiles(std::integral auto count, std::size_t size) {
  const std::size_t total = detail::trips(count);
  const std::size_t each = size == 0 ? 1 : size;
  const auto nth_tile = [total, each](std::size_t nth) {
    const std::size_t left = total - (nth * each);
    return tile{nth * each, left < each ? left : each};
  };
  return detail::shared_loop<false, decltype(nth_tile)>(total == 0 ? 0 : ((total - 1) / each) + 1, nth_tile);
}

} // namespace reach
