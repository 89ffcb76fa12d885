// Reductions, scans and broadcasts over a group. Each contains barriers, so every item of the group must call it.
// Values are combined in the order of the items, with dimension 0 fastest.
#pragma once

#include <reach/device/item.hpp>
#include <reach/device/memory.hpp>
#include <reach/device/subgroup.hpp>

namespace reach {

/// The item's number in its group, and the number of items there, over all dimensions.
inline std::size_t local_linear_id() noexcept {
  return local_id(0) + (local_size(0) * (local_id(1) + (local_size(1) * local_id(2))));
}
inline std::size_t local_linear_size() noexcept { return local_size(0) * local_size(1) * local_size(2); }

namespace detail {

template <class T>
struct subgroup_prefix {
  T before; ///< Of the earlier sub-groups. It means nothing in the first.
  T total;
};

/// Takes each sub-group's value from its last lane. There may be more sub-groups than slots, so they take turns.
template <class T, class Operation>
subgroup_prefix<T> scan_subgroups(const T& value, const Operation& combine) {
  constexpr unsigned slots = sizeof(T) <= 8 ? 256 : 32;
  auto& shared = local<T[slots + 1]>();
  const auto items = static_cast<unsigned>(local_linear_size());
  const auto item = static_cast<unsigned>(local_linear_id());
  const unsigned subgroups = (items + subgroup_size() - 1) / subgroup_size();
  subgroup_prefix<T> result{value, value};
  for (unsigned first = 0; first < subgroups; first += slots) {
    const unsigned count = subgroups - first < slots ? subgroups - first : slots;
    const unsigned slot = subgroup_id() - first;
    if (slot < count && (subgroup_lane() + 1 == subgroup_size() || item + 1 == items))
      shared[slot + 1] = value;
    barrier();
    if (item == 0) {
      T running = shared[0] = result.total;
      for (unsigned i = 1; i <= count; ++i)
        shared[i] = running = first + i == 1 ? shared[i] : static_cast<T>(combine(running, shared[i]));
    }
    barrier();
    if (slot < count)
      result.before = shared[slot];
    result.total = shared[count];
    barrier();
  }
  return result;
}

} // namespace detail

/// Each item gets the result.
template <class T, class Operation = sum_of>
T group_reduce(T value, Operation combine = {}) {
  barrier(); // Brings each sub-group's lanes together.
  return detail::scan_subgroups(subgroup_reduce(value, combine), combine).total;
}

template <class T, class Operation = sum_of>
T group_inclusive_scan(T value, Operation combine = {}) {
  barrier();
  const T within = subgroup_inclusive_scan(value, combine);
  const T before = detail::scan_subgroups(within, combine).before;
  return subgroup_id() == 0 ? within : static_cast<T>(combine(before, within));
}

template <class T, class Operation = sum_of>
T group_exclusive_scan(T value, std::type_identity_t<T> initial = {}, Operation combine = {}) {
  barrier();
  const T before = detail::scan_subgroups(subgroup_reduce(value, combine), combine).before;
  return subgroup_exclusive_scan(value, subgroup_id() == 0 ? initial : static_cast<T>(combine(initial, before)),
                                 combine);
}

/// The value of the item whose local_linear_id() is `item`.
template <class T>
T group_broadcast(T value, std::size_t item = 0) {
  auto& shared = local<T>();
  if (local_linear_id() == item)
    shared = value;
  barrier();
  value = shared;
  barrier();
  return value;
}

} // namespace reach
