// Views that only change extents and strides.
#pragma once

#include <reach/nd/slice.hpp>

namespace reach::nd {
namespace detail {

template <std::size_t Rank, std::size_t... Axes>
inline constexpr bool are_distinct_axes =
    ((Axes < Rank) && ...) && __builtin_popcountll(((1ULL << Axes) | ... | 0ULL)) == sizeof...(Axes);

/// `Axes` in their order, then the others in theirs; or the others first.
template <std::size_t Rank, std::size_t... Axes>
constexpr shape<Rank> axes_first() {
  static_assert(are_distinct_axes<Rank, Axes...>, "axes must be distinct, and less than the view's rank");
  shape<Rank> order{Axes...};
  std::size_t next = sizeof...(Axes);
  for (std::size_t d = 0; d != Rank; ++d) {
    if (((d != Axes) && ...))
      order[next++] = d;
  }
  return order;
}

template <std::size_t Rank, std::size_t... Axes>
constexpr shape<Rank> axes_last() {
  return joined(part<sizeof...(Axes), Rank - sizeof...(Axes)>(axes_first<Rank, Axes...>()),
                shape<sizeof...(Axes)>{Axes...});
}

template <auto Order, class View>
constexpr auto reordered(const View& v) {
  return [&]<std::size_t... D>(std::index_sequence<D...>) {
    constexpr layout kept = ((Order[D] == D) && ...)                  ? View::kind
                            : Order[View::rank - 1] == View::rank - 1 ? with_last_axis_kept(View::kind)
                                                                      : layout::universal;
    const auto map = v.geometry();
    return slice<typename View::source_type, extents<View::extents_type::known[Order[D]]...>, kept>(
        v.source(), {{map.sizes[Order[D]]...}, {map.strides[Order[D]]...}, map.origin});
  }(std::make_index_sequence<View::rank>());
}

template <std::size_t Axis, class View>
inline constexpr layout layout_after_change =
    Axis + 1 < View::rank ? with_last_axis_kept(View::kind) : layout::universal;

/// [first, last) of one axis.
template <std::size_t Axis, class View>
constexpr auto narrowed(const View& v, std::size_t first, std::size_t last) {
  static_assert(Axis < View::rank, "the view has no such axis");
  auto map = v.geometry();
  narrow(map, Axis, {first, last, 1});
  return make_slice<Axis == 0 ? View::kind : with_gaps(View::kind)>(v.source(), map);
}

template <std::size_t To, std::size_t From>
constexpr bool broadcasts_to(const shape<From>& from, const shape<To>& to) {
  bool fits = From <= To;
  for (std::size_t d = 0; fits && d != From; ++d)
    fits = from[d] == 1 || from[d] == to[To - From + d];
  return fits;
}

} // namespace detail

/// Axis d of the result is axis `Axes[d]` of `v`. Axes that are not named follow, in their order.
template <std::size_t... Axes, viewable V>
constexpr auto permuted(const V& v) {
  return detail::reordered<detail::axes_first<V::rank, Axes...>()>(as_slice(v));
}

/// Reverses the order of the axes.
template <viewable V>
constexpr auto transposed(const V& v) {
  return [&]<std::size_t... D>(std::index_sequence<D...>) {
    return permuted<(V::rank - 1 - D)...>(v);
  }(std::make_index_sequence<V::rank>());
}

template <std::size_t A, std::size_t B, viewable V>
constexpr auto swapped(const V& v) {
  static_assert(A < V::rank && B < V::rank, "the view has no such axis");
  return [&]<std::size_t... D>(std::index_sequence<D...>) {
    return permuted<(D == A ? B : D == B ? A : D)...>(v);
  }(std::make_index_sequence<V::rank>());
}

/// Every `step`th element of an axis. A negative step starts from the end.
template <std::size_t Axis, viewable V>
constexpr auto strided(const V& v, std::ptrdiff_t step) {
  static_assert(Axis < V::rank, "the view has no such axis");
  const auto whole = as_slice(v);
  auto map = whole.geometry();
  detail::narrow(map, Axis, {0, to_end, step});
  return detail::make_slice<detail::layout_after_change<Axis, slice_t<V>>>(whole.source(), map);
}

template <std::size_t Axis, std::size_t... More, viewable V>
constexpr auto reversed(const V& v) {
  if constexpr (sizeof...(More) == 0)
    return strided<Axis>(v, -1);
  else
    return reversed<More...>(strided<Axis>(v, -1));
}

/// Turns by quarters from axis A towards axis B, which is anticlockwise for a printed matrix.
template <std::size_t A = 0, std::size_t B = 1, viewable V>
constexpr auto rotated(const V& v, int quarters = 1) {
  static_assert(detail::are_distinct_axes<V::rank, A, B>, "axes must be distinct, and less than the view's rank");
  const auto whole = as_slice(v);
  auto map = whole.geometry();
  for (unsigned left = static_cast<unsigned>(quarters) % 4; left != 0; --left) {
    detail::narrow(map, B, {0, to_end, -1});
    std::swap(map.sizes[A], map.sizes[B]);
    std::swap(map.strides[A], map.strides[B]);
  }
  return detail::make_slice(whole.source(), map);
}

/// Removes an axis of extent 1.
template <std::size_t Axis, viewable V>
constexpr auto squeeze(const V& v) {
  const auto front = permuted<Axis>(v);
  if (front.extent(0) != 1)
    detail::fail("cannot squeeze axis ", Axis, " of shape ", as_slice(v).shape(), ": its extent is not 1");
  constexpr layout kept = slice_t<V>::kind == layout::contiguous ? layout::contiguous : decltype(front)::kind;
  return detail::make_slice<kept>(front.source(), front.geometry().template axes<1, V::rank - 1>());
}

/// Adds an axis of extent 1, which becomes axis `Axis`.
template <std::size_t Axis, viewable V>
constexpr auto unsqueeze(const V& v) {
  static_assert(Axis <= V::rank, "the new axis must be at most the view's rank");
  using view_type = slice_t<V>;
  const view_type whole = as_slice(v);
  const auto map = whole.geometry();
  constexpr layout kept = view_type::kind == layout::contiguous ? layout::contiguous
                          : Axis < V::rank                      ? detail::with_last_axis_kept(view_type::kind)
                                                                : layout::universal;
  return detail::make_slice<kept>(whole.source(), map.template axes<0, Axis>()
                                                      .around(geometry<1, view_type::channels>{{1}})
                                                      .around(map.template axes<Axis, V::rank - Axis>()));
}

/// Repeats `v` along new leading axes and along axes of extent 1, as NumPy does.
template <viewable V, std::size_t Rank>
constexpr auto broadcast(const V& v, const shape<Rank>& sizes) {
  static_assert(V::rank <= Rank, "a view cannot be broadcast to a lower rank");
  const auto whole = as_slice(v);
  const auto from = whole.geometry();
  if (!detail::broadcasts_to(from.sizes, sizes))
    detail::fail("cannot broadcast shape ", from.sizes, " to shape ", sizes);
  geometry<Rank, slice_t<V>::channels> map{detail::checked(sizes), {}, from.origin};
  for (std::size_t d = 0; d != V::rank; ++d)
    map.strides[Rank - V::rank + d] = from.strides[d] * (from.sizes[d] == 1 ? 0 : 1);
  return detail::make_slice(whole.source(), map);
}

template <viewable V, detail::size_like... Sizes>
constexpr auto broadcast(const V& v, Sizes... sizes) {
  return broadcast(v, detail::shape_from(sizes...));
}

/// The elements whose indices are all equal.
template <viewable V>
  requires(V::rank != 0)
constexpr auto diagonal(const V& v) {
  const auto whole = as_slice(v);
  const auto map = whole.geometry();
  auto line = map.template axes<0, 1>();
  for (std::size_t d = 1; d != V::rank; ++d) {
    line.sizes[0] = std::min(line.sizes[0], map.sizes[d]);
    line.strides[0] += map.strides[d];
  }
  return detail::make_slice(whole.source(), line);
}

/// Without the first and last `width` elements of every axis. An axis that has no more becomes empty.
template <viewable V>
constexpr auto drop_borders(const V& v, std::ptrdiff_t width = 1) {
  const std::size_t border = detail::to_size(width);
  const auto whole = as_slice(v);
  auto map = whole.geometry();
  for (std::size_t d = 0; d != V::rank; ++d) {
    const std::size_t first = std::min(border, map.sizes[d]);
    detail::narrow(map, d, {first, std::max(first, map.sizes[d] - first), 1});
  }
  return detail::make_slice<detail::with_gaps(slice_t<V>::kind)>(whole.source(), map);
}

} // namespace reach::nd
