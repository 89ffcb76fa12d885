// Stable sorts: by radix for numbers in ascending order, and by merging otherwise.
#pragma once

#include <reach/algorithm/radix.hpp>

namespace reach::inline REACH_BUILD {
namespace algorithm {

struct ascending {
  template <class Key>
  bool operator()(const Key& left, const Key& right) const {
    if constexpr (radix_key<Key>)
      return ordered_bits(left) < ordered_bits(right);
    else
      return left < right;
  }
};

/// Writes [first, end) of the pass that merges sorted stretches of `width` in pairs.
template <class Records, class Less>
void merge_part(Records from, Records to, std::size_t size, std::size_t width, std::size_t first, std::size_t end,
                const Less& less) {
  while (first != end) {
    const std::size_t start = first & ~((2 * width) - 1);
    const std::size_t middle = std::min(start + width, size);
    const std::size_t stop = std::min(middle + width, size);
    // Bisects for how many of the elements before `first` come from the left stretch.
    std::size_t left = start + (first - start) - std::min(first - start, stop - middle);
    for (std::size_t most = std::min(first, middle); left < most;) {
      const std::size_t tried = left + ((most - left) / 2);
      if (less(from.keys[middle + (first - tried) - 1], from.keys[tried]))
        most = tried;
      else
        left = tried + 1;
    }
    for (std::size_t right = middle + (first - left); first != std::min(end, stop); ++first) {
      const bool takes_right = left == middle || (right != stop && less(from.keys[right], from.keys[left]));
      const std::size_t taken = takes_right ? right : left;
      right += takes_right ? 1 : 0;
      left += takes_right ? 0 : 1;
      to.keys[first] = from.keys[taken];
      to.move_value(first, from, taken);
    }
  }
}

template <class Records, class Less>
void merge_sort(queue& q, Records& data, Records& spare, std::size_t size, const Less& less) {
  const std::size_t each = is_host(q) ? 16384 : 8;
  for (std::size_t width = 1; width < size; width *= 2) {
    for_each_task(q, divide_up(size, each), each, [=](std::size_t task, auto /*on_host*/) {
      merge_part(data, spare, size, width, task * each, std::min((task + 1) * each, size), less);
    });
    std::swap(data, spare);
  }
}

/// A view's elements as a plain array, which is the view's own if it is one, and a spare array of the same size.
template <class View>
class sort_storage {
public:
  using value = View::value_type;

  sort_storage(queue& q, const View& view) : view_(view), spare_(q, view.size(), uninitialized) {
    require_writable(view);
    if constexpr (requires { view.source().pointer; }) {
      if (const auto map = merged(with_an_axis(view.geometry()));
          map.sizes.back() == view.size() && map.strides.back().at[0] == 1)
        own_ = &view.source()(map.origin);
    }
    if (own_ == nullptr) {
      copy_ = buffer<value>(q, view.size(), uninitialized);
      copy_plainly(q, nd::view(copy_.data(), view.shape()), view);
    }
  }

  value* data() { return own_ != nullptr ? own_ : copy_.data(); }
  value* spare() { return spare_.data(); }

  void finish(queue& q, value* result) const {
    if (result != own_)
      copy_plainly(q, view_, nd::view(result, view_.shape()));
  }

private:
  View view_;
  buffer<value> spare_, copy_;
  value* own_ = nullptr;
};

/// Returns where the sorted records are.
template <class Key, class Value, class Less>
records<Key, Value> sort_records(queue& q, records<Key, Value> data, records<Key, Value> spare, std::size_t size,
                                 const Less& less) {
  if constexpr (radix_key<Key> && std::same_as<Less, ascending>) {
    if (size <= UINT32_MAX) {
      radix_sort(q, data, spare, size);
      return data;
    }
  }
  merge_sort(q, data, spare, size, less);
  return data;
}

} // namespace algorithm

/// Sorts all elements into row-major order, keeping equal ones in their order. By default NaNs come last.
template <nd::viewable V, class Less = algorithm::ascending>
void sort(queue& q, const V& v, Less less = {}) {
  const auto whole = nd::as_slice(v);
  if (whole.size() < 2)
    return;
  algorithm::sort_storage keys(q, whole);
  keys.finish(q, algorithm::sort_records<nd::value_t<V>, void>(q, {keys.data(), nullptr}, {keys.spare(), nullptr},
                                                               whole.size(), less)
                     .keys);
}

/// Sorts `keys`, and moves each element of `values` as its key moves.
template <nd::viewable Keys, nd::viewable Values, class Less = algorithm::ascending>
void sort_by_key(queue& q, const Keys& keys, const Values& values, Less less = {}) {
  const auto all_keys = nd::as_slice(keys);
  nd::detail::require_same_shape("sort_by_key", all_keys.shape(), nd::as_slice(values).shape());
  if (all_keys.size() < 2)
    return;
  algorithm::sort_storage key(q, all_keys);
  algorithm::sort_storage value(q, nd::as_slice(values));
  const auto result = algorithm::sort_records<nd::value_t<Keys>, nd::value_t<Values>>(
      q, {key.data(), value.data()}, {key.spare(), value.spare()}, all_keys.size(), less);
  key.finish(q, result.keys);
  value.finish(q, result.values);
}

} // namespace reach::inline REACH_BUILD
