// Views whose elements are views.
#pragma once

#include <reach/nd/axes.hpp>

namespace reach::nd {
namespace detail {

/// Its element at a position is `inner`, starting there.
template <class Inner>
struct nested_source {
  static constexpr std::size_t channels = Inner::channels;
  Inner inner;

  constexpr Inner operator()(const position<channels>& place) const { return inner.from(place); }
};

/// Views of shape `sizes`, which start at every element, or side by side.
template <bool Overlap, class View, class... Sizes>
constexpr auto neighbourhoods(const View& v, Sizes... sizes) {
  static_assert(sizeof...(Sizes) == View::rank, "give one extent for each axis");
  auto outer = v.geometry();
  auto inner = outer;
  inner.sizes = shape_from(sizes...);
  if (product(inner.sizes) == 0)
    fail("windows and blocks cannot be empty, but have shape ", inner.sizes);
  for (std::size_t d = 0; d != View::rank; ++d) {
    const std::size_t size = inner.sizes[d];
    outer.sizes[d] = Overlap ? std::max(outer.sizes[d] + 1, size) - size : outer.sizes[d] / size;
    outer.strides[d] = outer.strides[d] * (Overlap ? 1 : size);
  }
  using inner_view = slice<typename View::source_type, extents<static_extent_of<Sizes>...>, with_gaps(View::kind)>;
  return make_slice<Overlap ? with_gaps(View::kind) : layout::universal>(
      nested_source<inner_view>{inner_view(v.source(), inner)}, outer);
}

} // namespace detail

/// Makes the last `Count` axes the elements.
template <std::size_t Count, viewable V>
constexpr auto pack(const V& v) {
  static_assert(Count <= V::rank, "the view has fewer axes than that");
  constexpr std::size_t outer_rank = V::rank - Count;
  using whole_view = slice_t<V>;
  using sizes = whole_view::extents_type;
  using inner_view =
      slice<typename whole_view::source_type, detail::extents_part<sizes, outer_rank, Count>, whole_view::kind>;
  const whole_view whole = as_slice(v);
  const auto map = whole.geometry();
  return slice<detail::nested_source<inner_view>, detail::extents_part<sizes, 0, outer_rank>, layout::universal>(
      {inner_view(whole.source(), map.template axes<outer_rank, Count>())}, map.template axes<0, outer_rank>());
}

/// The axes of a view of views, then those of its elements.
template <class Inner, class Extents, layout Layout>
constexpr auto unpack(const slice<detail::nested_source<Inner>, Extents, Layout>& v) {
  const Inner& inner = v.source().inner;
  return detail::make_slice<Inner::rank == 0 ? layout::universal : detail::with_last_axis_kept(Inner::kind)>(
      inner.source(), v.geometry().around(inner.geometry()));
}

/// Indexed by `Axes`; each element has the other axes. `by_dim<0>(matrix)` is its rows.
template <std::size_t... Axes, viewable V>
constexpr auto by_dim(const V& v) {
  return pack<V::rank - sizeof...(Axes)>(permuted<Axes...>(v));
}

/// Each element has `Axes`. `along_dim<0>(matrix)` is its columns.
template <std::size_t... Axes, viewable V>
constexpr auto along_dim(const V& v) {
  return pack<sizeof...(Axes)>(detail::reordered<detail::axes_last<V::rank, Axes...>()>(as_slice(v)));
}

/// Every window of that shape that lies inside `v`.
template <viewable V, detail::size_like... Sizes>
constexpr auto windows(const V& v, Sizes... sizes) {
  return detail::neighbourhoods<true>(as_slice(v), sizes...);
}

/// With constant extents, which lets neighbouring windows share registers.
template <std::size_t First, std::size_t... Rest, viewable V>
constexpr auto windows(const V& v) {
  return windows(v, fixed<First>, fixed<Rest>...);
}

/// Blocks of that shape, side by side. What is left over at the end of an axis is dropped.
template <viewable V, detail::size_like... Sizes>
constexpr auto blocks(const V& v, Sizes... sizes) {
  return detail::neighbourhoods<false>(as_slice(v), sizes...);
}

template <std::size_t First, std::size_t... Rest, viewable V>
constexpr auto blocks(const V& v) {
  return blocks(v, fixed<First>, fixed<Rest>...);
}

} // namespace reach::nd
