// Views to and from the standard library's types, and as text.
#pragma once

#include <reach/nd/slice.hpp>

#include <iosfwd>
#include <vector>

namespace reach::nd {

/// A view of a random-access range that need not be contiguous, such as a std::deque or a std::views pipeline. It
/// holds the range's iterator.
template <class Range>
  requires std::random_access_iterator<decltype(std::begin(std::declval<Range&>()))>
constexpr auto from_range(Range& range) {
  const auto first = std::begin(range);
  return generate([first](std::size_t i) -> decltype(auto) { return first[static_cast<std::ptrdiff_t>(i)]; },
                  std::end(range) - first);
}

/// A view of a strided std::mdspan, or of a type like it. Not naming the type spares every program its header.
template <class Mdspan>
  requires(Mdspan::is_always_strided() && std::is_pointer_v<typename Mdspan::data_handle_type>)
constexpr auto view(const Mdspan& span) {
  shape<Mdspan::rank()> sizes{};
  std::array<std::ptrdiff_t, Mdspan::rank()> strides{};
  for (std::size_t d = 0; d != Mdspan::rank(); ++d) {
    sizes[d] = static_cast<std::size_t>(span.extent(d));
    strides[d] = static_cast<std::ptrdiff_t>(span.stride(d));
  }
  return view(span.data_handle(), sizes, strides);
}

/// `nd::to_mdspan<std::mdspan<float, std::dextents<int, 2>, std::layout_stride>>(v)`. It is an error if that layout
/// cannot have the view's strides.
template <class Mdspan, class T, class Extents, layout Layout>
constexpr Mdspan to_mdspan(const slice<memory_source<T*>, Extents, Layout>& v) {
  using mapping = Mdspan::mapping_type;
  const typename Mdspan::extents_type sizes(v.shape());
  shape<Extents::rank> strides{};
  for (std::size_t d = 0; d != Extents::rank; ++d)
    strides[d] = static_cast<std::size_t>(std::max<std::ptrdiff_t>(v.stride(d), 1));
  const mapping map = [&] {
    if constexpr (std::is_constructible_v<mapping, decltype(sizes), decltype(strides)>)
      return mapping(sizes, strides);
    else
      return mapping(sizes);
  }();
  for (std::size_t d = 0; d != Extents::rank; ++d) {
    if (std::cmp_not_equal(map.extents().extent(d), v.extent(d)) ||
        (!v.empty() && v.extent(d) > 1 && std::cmp_not_equal(map.stride(d), v.stride(d))))
      detail::fail("that mdspan cannot have extent ", v.extent(d), " and stride ", v.stride(d), " in axis ", d);
  }
  return Mdspan(v.source().pointer + v.geometry().origin.at[0], map);
}

template <class T, class Extents>
constexpr std::span<T> to_span(const slice<memory_source<T*>, Extents, layout::contiguous>& v) {
  return {v.data(), v.size()};
}

/// The elements in row-major order, computed on the calling thread.
template <viewable V>
std::vector<value_t<V>> to_vector(const V& v) {
  const auto whole = as_slice(v);
  std::vector<value_t<V>> elements;
  elements.reserve(whole.size());
  for (std::size_t nth = 0; nth != whole.size(); ++nth)
    elements.push_back(whole.element(nth));
  return elements;
}

/// Prints `[[1, 2], [3, 4]]`. The host must be able to read the elements.
template <class Char, class Traits, class Source, class Extents, layout Layout>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const slice<Source, Extents, Layout>& v) {
  const auto print = [&]<class T>(const T& element) {
    using value = detail::value_of<T>::type;
    if constexpr (std::same_as<value, signed char> || std::same_as<value, unsigned char>)
      out << static_cast<int>(element);
    else
      out << element;
  };
  if constexpr (Extents::rank == 0) {
    print(v());
  } else {
    out << '[';
    for (std::size_t i = 0; i != v.extent(0); ++i) {
      out << (i == 0 ? "" : ", ");
      print(v[i]);
    }
    out << ']';
  }
  return out;
}

} // namespace reach::nd
