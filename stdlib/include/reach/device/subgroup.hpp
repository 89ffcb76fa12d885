// Sub-groups: the items of a group that run in lock step, such as a warp. Each operation involves the lanes that
// reach that call together.
#pragma once

#include <reach/builtins.h>
#include <reach/device/operations.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace reach {

/// From 1 to 64. The last sub-group of a group may have fewer lanes.
inline unsigned subgroup_size() noexcept { return reach_builtin_subgroup_size(); }
inline unsigned subgroup_lane() noexcept { return reach_builtin_subgroup_lane(); }
/// The index of the sub-group in its group.
inline unsigned subgroup_id() noexcept { return reach_builtin_subgroup_id(); }

/// Bit n is set if lane n takes part and its predicate is true.
inline std::uint64_t subgroup_ballot(bool predicate) noexcept { return reach_builtin_ballot(predicate ? 1 : 0); }

/// The value that `lane`, which must take part, passed.
template <class T>
T subgroup_shuffle(T value, unsigned lane) noexcept {
  static_assert(std::is_trivially_destructible_v<T>, "values are shuffled as bytes");
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
  for (std::uint32_t& word : words)
    word = reach_builtin_shuffle(word, lane);
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
  return value;
}

/// Combines the values of the lanes that take part, in lane order, with an associative operation. Each gets the result.
template <class T, class Operation = sum_of>
T subgroup_reduce(T value, Operation combine = {}) {
  std::uint64_t lanes = subgroup_ballot(true);
  const unsigned size = subgroup_size();
  if (std::cmp_equal(std::popcount(lanes), size) && std::has_single_bit(size)) {
    for (unsigned step = 1; step < size; step *= 2) {
      const T other = subgroup_shuffle(value, subgroup_lane() ^ step);
      const bool upper = (subgroup_lane() & step) != 0;
      value = combine(upper ? other : value, upper ? value : other);
    }
    return value;
  }
  T result = subgroup_shuffle(value, static_cast<unsigned>(std::countr_zero(lanes)));
  while ((lanes &= lanes - 1) != 0)
    result = combine(result, subgroup_shuffle(value, static_cast<unsigned>(std::countr_zero(lanes))));
  return result;
}

/// The value of the first lane that takes part.
template <class T>
T subgroup_broadcast(T value) {
  return subgroup_shuffle(value, static_cast<unsigned>(std::countr_zero(subgroup_ballot(true))));
}

namespace detail {

/// For a sub-group whose first `lanes` lanes take part.
template <class T, class Operation>
T scan_first_lanes(T value, unsigned lanes, const Operation& combine) {
  const unsigned lane = subgroup_lane();
  for (unsigned step = 1; step < lanes; step *= 2) {
    const T earlier = subgroup_shuffle(value, lane >= step ? lane - step : lane);
    if (lane >= step)
      value = combine(earlier, value);
  }
  return value;
}

/// The nearest lower lane of `lanes`, or this one if there is none.
inline unsigned previous_lane(std::uint64_t lanes) noexcept {
  const std::uint64_t lower = lanes & ((std::uint64_t{1} << subgroup_lane()) - 1);
  return lower == 0 ? subgroup_lane() : 63 - static_cast<unsigned>(std::countl_zero(lower));
}

} // namespace detail

/// Combines the values of the lanes up to and including this one.
template <class T, class Operation = sum_of>
T subgroup_inclusive_scan(T value, Operation combine = {}) {
  std::uint64_t lanes = subgroup_ballot(true);
  if ((lanes & (lanes + 1)) == 0)
    return detail::scan_first_lanes(value, static_cast<unsigned>(std::popcount(lanes)), combine);
  T result = subgroup_broadcast(value);
  while ((lanes &= lanes - 1) != 0) {
    const auto next = static_cast<unsigned>(std::countr_zero(lanes));
    if (const T other = subgroup_shuffle(value, next); next <= subgroup_lane())
      result = combine(result, other);
  }
  return result;
}

/// Combines `initial` and the values of the lanes before this one.
template <class T, class Operation = sum_of>
T subgroup_exclusive_scan(T value, std::type_identity_t<T> initial = {}, Operation combine = {}) {
  const unsigned previous = detail::previous_lane(subgroup_ballot(true));
  const T before = subgroup_shuffle(subgroup_inclusive_scan(value, combine), previous);
  return previous == subgroup_lane() ? initial : static_cast<T>(combine(initial, before));
}

} // namespace reach
