// Sub-groups: the items of a group that run in lock step, such as a warp. Each operation involves the lanes that
// reach that call together.
#pragma once

#include <reach/builtins.h>

#include <bit>
#include <cstdint>
#include <type_traits>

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
template <class T, class Operation>
T subgroup_reduce(T value, Operation combine) {
  std::uint64_t lanes = subgroup_ballot(true);
  const unsigned size = subgroup_size();
  if (static_cast<unsigned>(std::popcount(lanes)) == size && std::has_single_bit(size)) {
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

/// The sum.
template <class T>
T subgroup_reduce(T value) {
  return subgroup_reduce(value, [](const T& left, const T& right) { return static_cast<T>(left + right); });
}

} // namespace reach
