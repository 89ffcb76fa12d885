// Views whose indices map to those of other views in ways that strides cannot express. Their sources name those
// views in `for_each_view`, which is how algorithms find the memory behind them.
#pragma once

#include <reach/nd/map.hpp>

namespace reach::nd {

/// What lies beyond the edge of a padded view.
enum class border : unsigned char {
  clamp, ///< The nearest element.
  wrap,  ///< The elements from the opposite edge.
};

namespace detail {

template <class View>
struct flat_source {
  static constexpr std::size_t channels = 1;
  View view;

  constexpr View::reference operator()(const position<1>& place) const {
    return view.element(static_cast<std::size_t>(place.at[0]));
  }
  void for_each_view(const auto& visit) const { visit(view); }
};

template <class View, border Border>
struct extended_source {
  static constexpr std::size_t channels = View::rank;
  View view;

  constexpr View::reference operator()(position<channels> place) const {
    for (std::size_t d = 0; d != channels; ++d) {
      const auto size = static_cast<std::ptrdiff_t>(view.shape()[d]);
      std::ptrdiff_t& i = place.at[d];
      if constexpr (Border == border::clamp)
        i = std::min(std::max(i, std::ptrdiff_t{0}), size - 1);
      else if (i < 0 || i >= size)
        i = ((i % size) + size) % size;
    }
    return view[to_index(place)];
  }
  void for_each_view(const auto& visit) const { visit(view); }
};

template <class View>
struct surrounded_source {
  static constexpr std::size_t channels = View::rank;
  View view;
  View::value_type outside;

  constexpr View::value_type operator()(const position<channels>& place) const {
    const shape<channels> index = to_index(place);
    bool is_inside = true;
    for (std::size_t d = 0; d != channels; ++d)
      is_inside &= index[d] < view.shape()[d];
    return is_inside ? view[index] : outside;
  }
  void for_each_view(const auto& visit) const { visit(view); }
};

template <std::size_t Rank>
constexpr shape<Rank> per_axis(const shape<Rank>& widths) {
  return widths;
}
template <std::size_t Rank>
constexpr shape<Rank> per_axis(size_like auto width) {
  shape<Rank> widths{};
  widths.fill(to_size(width));
  return widths;
}

template <class Source, std::size_t Rank>
constexpr auto widened(const Source& source, const shape<Rank>& widths) {
  geometry<Rank, Rank> map{source.view.shape()};
  for (std::size_t d = 0; d != Rank; ++d) {
    if (widths[d] > dynamic / 4)
      fail("the padding ", widths, " is too wide");
    map.sizes[d] += 2 * widths[d];
    map.origin.at[d] = -static_cast<std::ptrdiff_t>(widths[d]);
  }
  checked(map.sizes);
  return make_slice<layout::indexed>(source, map);
}

template <std::size_t Axis, class Left, class Right>
struct concatenated_source {
  static constexpr std::size_t channels = Left::rank;
  using reference =
      std::conditional_t<std::same_as<typename Left::reference, typename Right::reference>, typename Left::reference,
                         std::common_type_t<typename Left::value_type, typename Right::value_type>>;
  Left left;
  Right right;

  constexpr reference operator()(const position<channels>& place) const {
    shape<channels> index = to_index(place);
    if (index[Axis] < left.extent(Axis))
      return left[index];
    index[Axis] -= left.extent(Axis);
    return right[index];
  }
  void for_each_view(const auto& visit) const {
    visit(left);
    visit(right);
  }
};

template <class View>
struct look_up {
  View view;

  constexpr View::reference operator()(const auto& index) const { return view[index]; }
  void for_each_view(const auto& visit) const { visit(view); }
};
template <class View>
inline constexpr bool refers_elsewhere<look_up<View>> = true;

} // namespace detail

/// The same elements, in row-major order, in another shape. It divides for each element unless `v` is contiguous.
template <viewable V, detail::size_like... Sizes>
constexpr auto reshape(const V& v, Sizes... sizes) {
  const auto whole = as_slice(v);
  if (const auto wanted = detail::shape_from(sizes...); detail::product(wanted) != whole.size())
    detail::fail("cannot reshape ", whole.shape(), " to ", wanted);
  if constexpr (slice_t<V>::kind == layout::contiguous)
    return detail::contiguous_slice(whole.source(), sizes...).from(whole.geometry().origin);
  else
    return detail::contiguous_slice(detail::flat_source<slice_t<V>>{whole}, sizes...);
}

template <viewable V>
constexpr auto flattened(const V& v) {
  if constexpr (V::rank == 1)
    return as_slice(v);
  else
    return reshape(v, as_slice(v).size());
}

/// With `width` more elements at both ends of every axis; `width` may also be an nd::shape, with one for each axis.
template <border Border, viewable V, class Width>
constexpr auto padded(const V& v, const Width& width) {
  const auto whole = as_slice(v);
  const auto wider =
      detail::widened(detail::extended_source<slice_t<V>, Border>{whole}, detail::per_axis<V::rank>(width));
  if (whole.empty() && !wider.empty())
    detail::fail("cannot clamp or wrap the empty shape ", whole.shape());
  return wider;
}

/// The new elements are `outside`.
template <viewable V, class Width>
constexpr auto padded(const V& v, const Width& width, const value_t<V>& outside) {
  return detail::widened(detail::surrounded_source<slice_t<V>>{as_slice(v), outside}, detail::per_axis<V::rank>(width));
}

/// The views one after another along an axis. Their other extents must be equal.
template <std::size_t Axis = 0, viewable Left, viewable Right, viewable... Rest>
constexpr auto concatenate(const Left& left, const Right& right, const Rest&... rest) {
  static_assert(Left::rank == Right::rank && Axis < Left::rank, "the views must have the same rank, and that axis");
  const detail::concatenated_source<Axis, slice_t<Left>, slice_t<Right>> source{as_slice(left), as_slice(right)};
  shape<Left::rank> sizes = source.left.shape();
  sizes[Axis] = source.right.extent(Axis);
  if (sizes != source.right.shape())
    detail::fail("cannot concatenate shapes ", source.left.shape(), " and ", source.right.shape(), " along axis ",
                 Axis);
  sizes[Axis] += source.left.extent(Axis);
  if constexpr (sizeof...(Rest) == 0)
    return detail::indexed_slice(source, sizes);
  else
    return concatenate<Axis>(detail::indexed_slice(source, sizes), rest...);
}

namespace detail {

/// The channels of `Indices` choose a row of `View`, and the others a place in that row.
template <class View, class Indices>
struct rows_source {
  static constexpr std::size_t channels = Indices::channels + View::rank - 1;
  View view;
  Indices indices;

  constexpr View::reference operator()(const position<channels>& place) const {
    const shape<1> row{static_cast<std::size_t>(indices.source()(place.template part<0, Indices::channels>()))};
    return view[joined(row, to_index(place.template part<Indices::channels, View::rank - 1>()))];
  }
  void for_each_view(const auto& visit) const {
    visit(view);
    visit(indices);
  }
};

} // namespace detail

/// NumPy's `v[indices]`: integers choose along the first axis, and nd::shape values choose elements. Writing to it
/// scatters. Bools are refused: NumPy takes them as a mask, which is what reach::copy_if does.
template <viewable V, viewable Indices>
  requires(!std::same_as<value_t<Indices>, bool>)
constexpr auto gather(const V& v, const Indices& indices) {
  const auto whole = as_slice(v);
  if constexpr (V::rank == 1 || !std::integral<value_t<Indices>>) {
    return map(indices, detail::look_up<slice_t<V>>{whole});
  } else {
    constexpr std::size_t inner = V::rank - 1;
    const auto chosen = as_slice(indices);
    const auto rows = chosen.geometry().beside(geometry<Indices::rank, inner>());
    geometry<inner, slice_t<Indices>::channels + inner> row{detail::part<1, inner>(whole.shape())};
    for (std::size_t d = 0; d != inner; ++d)
      row.strides[d].at[slice_t<Indices>::channels + d] = 1;
    return detail::make_slice(detail::rows_source<slice_t<V>, slice_t<Indices>>{whole, chosen}, rows.around(row));
  }
}

} // namespace reach::nd
