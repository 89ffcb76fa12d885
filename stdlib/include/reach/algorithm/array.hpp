// An array that owns its elements on a device, and the way back to the host.
#pragma once

#include <reach/algorithm/assign.hpp>
#include <reach/nd/npy.hpp>

namespace reach::inline REACH_BUILD {

/// A buffer with a shape. Kernels and algorithms take its `view()`.
template <class T, std::size_t Rank>
class device_array {
public:
  /// Value-initialised elements.
  device_array(queue& q, const nd::shape<Rank>& sizes, memory kind = memory::device)
      : sizes_(sizes), elements_(q, count(sizes), kind) {}
  device_array(queue& q, const nd::shape<Rank>& sizes, uninitialized_t tag)
      : sizes_(sizes), elements_(q, count(sizes), tag) {}
  device_array(queue& q, const nd::host_array<T, Rank>& from) : sizes_(from.shape()), elements_(q, from) {}

  [[nodiscard]] const nd::shape<Rank>& shape() const { return sizes_; }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }
  [[nodiscard]] T* data() { return elements_.data(); }
  [[nodiscard]] const T* data() const { return elements_.data(); }
  [[nodiscard]] nd::view_of<T, Rank> view() & { return nd::view(data(), sizes_); }
  [[nodiscard]] nd::view_of<const T, Rank> view() const& { return nd::view(data(), sizes_); }
  void view() && = delete;

  /// It waits.
  [[nodiscard]] nd::host_array<T, Rank> read(queue& q) const {
    nd::host_array<T, Rank> copy(sizes_);
    q.copy(copy.data(), data(), size());
    q.wait();
    return copy;
  }

private:
  static std::size_t count(const nd::shape<Rank>& sizes) { return nd::detail::product(nd::detail::checked(sizes)); }

  nd::shape<Rank> sizes_;
  buffer<T> elements_;
};

/// Computes a view's elements into a new array.
template <nd::viewable V>
device_array<nd::value_t<V>, V::rank> evaluate(queue& q, const V& v) {
  device_array<nd::value_t<V>, V::rank> result(q, nd::as_slice(v).shape(), uninitialized);
  assign(q, result.view(), v);
  return result;
}

} // namespace reach::inline REACH_BUILD
