// The view type, and the concept that lets other types stand in for it.
#pragma once

#include <reach/nd/shape.hpp>

#include <compare>
#include <iterator>
#include <span>
#include <tuple>

namespace reach::nd {

template <class Source, class Extents, layout Layout>
class slice;

/// As an index, keeps the whole axis.
inline constexpr struct all_t {
} all;

/// As the end of a range, the axis's extent.
inline constexpr std::size_t to_end = dynamic;

struct unit_range {
  std::size_t first, last;
};
struct stepped_range {
  std::size_t first, last;
  std::ptrdiff_t step;
};

/// As an index, keeps [first, last) of the axis.
constexpr unit_range range(std::integral auto first, std::integral auto last) {
  return {detail::to_size(first), detail::to_size(last)};
}

/// Keeps every `step`th of [first, last). A negative step starts from `last - 1`.
constexpr stepped_range range(std::integral auto first, std::integral auto last, std::ptrdiff_t step) {
  return {detail::to_size(first), detail::to_size(last), step};
}

namespace detail {

template <class T>
concept keeps_unit_stride = std::same_as<T, all_t> || std::same_as<T, unit_range>;
template <class T>
concept selector = size_like<T> || keeps_unit_stride<T> || std::same_as<T, stepped_range>;

/// What an element is once it is copied out of a view. Proxies and zip's tuples refer to memory until then.
template <class T>
struct value_of {
  using type = T;
};
template <class T>
  requires requires { typename T::proxied_type; }
struct value_of<T> {
  using type = T::proxied_type;
};
template <class... Parts>
struct value_of<std::tuple<Parts...>> {
  using type = std::tuple<typename value_of<std::remove_cvref_t<Parts>>::type...>;
};

template <class T>
inline constexpr bool is_slice = false;
template <class Source, class Extents, layout Layout>
inline constexpr bool is_slice<slice<Source, Extents, Layout>> = true;

template <class View, std::size_t... D>
constexpr auto call_with(const View& view, [[maybe_unused]] const shape<sizeof...(D)>& index, std::index_sequence<D...>)
    -> decltype(view(index[D]...)) {
  return view(index[D]...);
}

/// The layout that is left when axes are shortened, or all but the last are changed.
constexpr layout with_gaps(layout before) { return before == layout::contiguous ? layout::canonical : before; }
constexpr layout with_last_axis_kept(layout before) {
  return before == layout::indexed ? layout::universal : with_gaps(before);
}

template <layout Layout = layout::universal, class Source, std::size_t Rank, std::size_t Channels>
constexpr auto make_slice(const Source& source, const geometry<Rank, Channels>& map) {
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast): it has none.
  return slice<Source, dynamic_extents<Rank>, Layout>{source, map};
}

/// Narrows an axis to a range.
template <std::size_t Rank, std::size_t Channels>
constexpr void narrow(geometry<Rank, Channels>& map, std::size_t axis, stepped_range kept) {
  const std::size_t size = map.sizes[axis];
  const std::size_t last = kept.last == to_end ? size : kept.last;
  if (kept.first > last || last > size)
    fail("the range [", kept.first, ", ", last, ") is out of bounds for axis ", axis, " of shape ", map.sizes);
  if (kept.step == 0)
    fail("a step cannot be 0");
  const auto step = static_cast<std::size_t>(kept.step);
  map.sizes[axis] = divide_up(last - kept.first, kept.step < 0 ? 0 - step : step);
  if (map.sizes[axis] != 0)
    map.origin += map.strides[axis] * (kept.step < 0 ? last - 1 : kept.first);
  if (map.sizes[axis] > 1)
    map.strides[axis] = map.strides[axis] * kept.step;
}

/// Visits a view's elements in row-major order. It holds the view, so it outlives a temporary one.
template <class View>
class element_iterator {
public:
  using value_type = View::value_type;
  using reference = View::reference;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  constexpr element_iterator() noexcept : none_() {}
  constexpr element_iterator(const View& view, std::ptrdiff_t nth) : view_(view), nth_(nth) {}
  element_iterator(const element_iterator&) = default;
  ~element_iterator() = default;
  // A view that holds a lambda can be copied but not assigned.
  element_iterator& operator=(const element_iterator& other) noexcept {
    if (this != &other)
      __builtin_memcpy(static_cast<void*>(this), &other, sizeof other);
    return *this;
  }

  constexpr reference operator*() const { return view_.element(static_cast<std::size_t>(nth_)); }
  constexpr reference operator[](std::ptrdiff_t step) const { return *(*this + step); }
  constexpr element_iterator& operator+=(std::ptrdiff_t step) {
    nth_ += step;
    return *this;
  }
  constexpr element_iterator& operator-=(std::ptrdiff_t step) { return *this += -step; }
  constexpr element_iterator& operator++() { return *this += 1; }
  constexpr element_iterator& operator--() { return *this -= 1; }
  constexpr element_iterator operator++(int) { return {view_, nth_++}; }
  constexpr element_iterator operator--(int) { return {view_, nth_--}; }
  friend constexpr element_iterator operator+(element_iterator at, std::ptrdiff_t step) { return at += step; }
  friend constexpr element_iterator operator+(std::ptrdiff_t step, element_iterator at) { return at += step; }
  friend constexpr element_iterator operator-(element_iterator at, std::ptrdiff_t step) { return at -= step; }
  friend constexpr std::ptrdiff_t operator-(const element_iterator& a, const element_iterator& b) {
    return a.nth_ - b.nth_;
  }
  friend constexpr bool operator==(const element_iterator& a, const element_iterator& b) { return a.nth_ == b.nth_; }
  friend constexpr auto operator<=>(const element_iterator& a, const element_iterator& b) { return a.nth_ <=> b.nth_; }

private:
  union {
    nothing none_;
    View view_;
  };
  std::ptrdiff_t nth_ = 0;
};

} // namespace detail

/// What every function on views takes: `V::rank`, `v.extent(d)` and `v(i, j, ...)`, in a type that is copied as bytes.
template <class V>
concept viewable = detail::is_slice<V> || (std::is_trivially_destructible_v<V> && requires(const V& v) {
                     { v.extent(std::size_t{0}) } -> std::convertible_to<std::size_t>;
                     detail::call_with(v, shape<V::rank>(), std::make_index_sequence<V::rank>());
                   });

/// The source of a view of memory. `Pointer` is a raw or an address-space pointer.
template <class Pointer>
struct memory_source {
  static constexpr std::size_t channels = 1;
  Pointer pointer;

  constexpr auto& operator()(const position<1>& place) const { return pointer[place.at[0]]; }
};

/// A source of elements, with a shape and the strides that its layout needs. Like a pointer, it owns nothing, and a
/// const one may be written through.
template <class Source, class Extents, layout Layout>
class slice {
public:
  static constexpr std::size_t rank = Extents::rank;
  static constexpr std::size_t channels = Source::channels;
  static constexpr layout kind = Layout;
  using source_type = Source;
  using extents_type = Extents;
  using reference = std::invoke_result_t<const Source&, const position<channels>&>;
  using value_type = detail::value_of<std::remove_cvref_t<reference>>::type;

  slice() = default;
  /// The strides that the layout implies are ignored.
  constexpr slice(Source source, const nd::geometry<rank, channels>& map)
      : source_(std::move(source)), extents_(map.sizes), origin_(map.origin) {
    if constexpr (stored_strides != 0)
      strides_ = detail::part<0, stored_strides>(map.strides);
  }

  /// A view of memory converts to one that knows less: const elements, dynamic extents, or more stored strides.
  template <class Pointer, class Other, layout From>
    requires(std::is_pointer_v<Pointer> && Other::rank == rank && From <= Layout && Layout != layout::indexed &&
             (std::same_as<Other, Extents> || std::same_as<Extents, dynamic_extents<rank>>) &&
             (std::same_as<Source, memory_source<Pointer>> ||
              std::same_as<Source, memory_source<const std::remove_pointer_t<Pointer>*>>))
  constexpr slice(const slice<memory_source<Pointer>, Other, From>& other)
      : slice(Source{other.source().pointer}, other.geometry()) {}

  [[nodiscard]] constexpr nd::shape<rank> shape() const { return extents_.sizes(); }
  [[nodiscard]] constexpr std::size_t extent(std::size_t axis) const {
    detail::check_bounds(axis + 1 <= rank);
    return shape()[axis];
  }
  /// The number of elements.
  [[nodiscard]] constexpr std::size_t size() const { return detail::product(shape()); }
  [[nodiscard]] constexpr bool empty() const { return size() == 0; }

  /// In elements.
  [[nodiscard]] constexpr std::ptrdiff_t stride(std::size_t axis) const
    requires(channels == 1)
  {
    detail::check_bounds(axis + 1 <= rank);
    return geometry().strides[axis].at[0];
  }

  [[nodiscard]] constexpr auto* data() const
    requires(Layout == layout::contiguous && requires(Source source) { source.pointer; })
  {
    if constexpr (std::is_pointer_v<decltype(source_.pointer)>)
      return source_.pointer + origin_.at[0];
    else
      return source_.pointer.get() + origin_.at[0];
  }

  [[nodiscard]] constexpr const Source& source() const { return source_; }

  [[nodiscard]] constexpr nd::geometry<rank, channels> geometry() const {
    nd::geometry<rank, channels> map{shape(), {}, origin_};
    [[maybe_unused]] std::size_t later = 1;
    for (std::size_t d = rank; d-- != 0; later *= map.sizes[d]) {
      if constexpr (Layout == layout::indexed)
        map.strides[d].at[channels - rank + d] = 1;
      else if constexpr (stored_strides == 0)
        map.strides[d] = position<channels>::all(static_cast<std::ptrdiff_t>(later));
      else
        map.strides[d] = d < stored_strides ? strides_[d] : position<channels>::all(1);
    }
    return map;
  }

  /// The same shape and strides over another source, or from another origin.
  template <class Other>
  [[nodiscard]] constexpr auto over(const Other& source) const {
    return slice<Other, Extents, Layout>(source, geometry());
  }
  [[nodiscard]] constexpr slice from(const position<channels>& origin) const {
    slice moved = *this;
    moved.origin_ = origin;
    return moved;
  }

  [[nodiscard]] constexpr position<channels> position_of(const nd::shape<rank>& index) const {
    const auto map = geometry();
    position<channels> place = origin_;
    for (std::size_t d = 0; d != rank; ++d) {
      detail::check_bounds(index[d] < map.sizes[d]);
      place += map.strides[d] * index[d];
    }
    return place;
  }

  constexpr reference operator[](const nd::shape<rank>& index) const { return source_(position_of(index)); }
  constexpr decltype(auto) operator[](std::integral auto index) const { return (*this)(index); }

  /// The nth element in row-major order.
  constexpr reference element(std::size_t nth) const {
    detail::check_bounds(nth < size());
    if constexpr (Layout == layout::contiguous)
      return source_(origin_ + position<channels>::all(static_cast<std::ptrdiff_t>(nth)));
    else
      return (*this)[detail::unflatten(nth, shape())];
  }

  /// With an integer for each axis, an element. Otherwise a view: an integer drops its axis, a range narrows it, and
  /// `nd::all` keeps it, as are the axes that are not named.
  template <detail::selector... Selectors>
    requires(sizeof...(Selectors) <= rank)
  constexpr decltype(auto) operator()(Selectors... selectors) const {
    constexpr std::size_t named = sizeof...(Selectors);
    if constexpr (!(detail::size_like<Selectors> && ...)) {
      return select(selectors...);
    } else if constexpr (named == rank) {
      return (*this)[nd::shape<rank>{static_cast<std::size_t>(selectors)...}];
    } else {
      return slice<Source, detail::extents_part<Extents, named, rank - named>, Layout>(source_,
                                                                                       select(selectors...).geometry());
    }
  }

  [[nodiscard]] constexpr auto begin() const { return detail::element_iterator<slice>(*this, 0); }
  [[nodiscard]] constexpr auto end() const { return begin() + static_cast<std::ptrdiff_t>(size()); }

private:
  static constexpr std::size_t stored_strides = Layout == layout::universal                ? rank
                                                : Layout == layout::canonical && rank != 0 ? rank - 1
                                                                                           : 0;

  template <class... Selectors>
  [[nodiscard]] constexpr auto select(Selectors... selectors) const {
    constexpr std::size_t named = sizeof...(Selectors);
    constexpr auto dropped = (std::size_t{detail::size_like<Selectors>} + ...);
    constexpr bool is_unit[] = {detail::keeps_unit_stride<Selectors>...};
    constexpr layout kept_layout = (detail::keeps_unit_stride<Selectors> && ...) ? detail::with_gaps(Layout)
                                   : named < rank || is_unit[named - 1]          ? detail::with_last_axis_kept(Layout)
                                                                                 : layout::universal;
    auto whole = geometry();
    nd::geometry<rank - dropped, channels> kept;
    std::size_t axis = 0;
    std::size_t next = 0;
    const auto take = [&]<class Selector>([[maybe_unused]] Selector selector) {
      if constexpr (detail::size_like<Selector>) {
        detail::check_bounds(static_cast<std::size_t>(selector) < whole.sizes[axis]);
        whole.origin += whole.strides[axis] * static_cast<std::size_t>(selector);
      } else {
        if constexpr (std::same_as<Selector, unit_range>)
          detail::narrow(whole, axis, {selector.first, selector.last, 1});
        else if constexpr (std::same_as<Selector, stepped_range>)
          detail::narrow(whole, axis, selector);
        kept.sizes[next] = whole.sizes[axis];
        kept.strides[next++] = whole.strides[axis];
      }
      ++axis;
    };
    (take(selectors), ...);
    for (std::size_t rest = named; rest != rank; ++rest)
      take(all);
    kept.origin = whole.origin;
    return detail::make_slice<kept_layout>(source_, kept);
  }

  Source source_;
  [[no_unique_address]] Extents extents_;
  [[no_unique_address]] std::conditional_t<stored_strides == 0, detail::nothing,
                                           std::array<position<channels>, stored_strides>> strides_{};
  position<channels> origin_;
};

/// The type of a view of memory, for the parameters of functions that are not templates.
template <class T, std::size_t Rank, layout Layout = layout::contiguous>
using view_of = slice<memory_source<T*>, dynamic_extents<Rank>, Layout>;

namespace detail {

template <class Pointer>
concept pointer_like = std::is_pointer_v<Pointer> || requires(Pointer pointer) {
  pointer.get();
  pointer + 1;
};

template <class Source, size_like... Sizes>
constexpr auto contiguous_slice(const Source& source, Sizes... sizes) {
  return slice<Source, extents<static_extent_of<Sizes>...>, layout::contiguous>(source, {shape_from(sizes...)});
}

template <std::size_t Rank>
constexpr shape<Rank> to_index(const position<Rank>& place) {
  shape<Rank> index{};
  for (std::size_t d = 0; d != Rank; ++d)
    index[d] = static_cast<std::size_t>(place.at[d]);
  return index;
}

/// Calls a function of an element's index.
template <class Function, std::size_t Rank>
struct function_source {
  static constexpr std::size_t channels = Rank;
  Function function;

  constexpr decltype(auto) operator()(const position<Rank>& place) const {
    return call_with(function, to_index(place), std::make_index_sequence<Rank>());
  }
};

template <class Source, std::size_t Rank>
constexpr auto indexed_slice(const Source& source, const shape<Rank>& sizes) {
  return make_slice<layout::indexed>(source, geometry<Rank, Rank>{checked(sizes)});
}

} // namespace detail

/// A row-major view of memory.
template <detail::pointer_like Pointer, detail::size_like... Sizes>
constexpr auto view(Pointer pointer, Sizes... sizes) {
  return detail::contiguous_slice(memory_source<Pointer>{pointer}, sizes...);
}

template <detail::pointer_like Pointer, std::size_t Rank>
constexpr auto view(Pointer pointer, const shape<Rank>& sizes) {
  return detail::make_slice<layout::contiguous>(memory_source<Pointer>{pointer},
                                                geometry<Rank, 1>{detail::checked(sizes)});
}

/// A view of memory with any strides, in elements.
template <detail::pointer_like Pointer, std::size_t Rank>
constexpr auto view(Pointer pointer, const shape<Rank>& sizes, const std::array<std::ptrdiff_t, Rank>& strides) {
  geometry<Rank, 1> map{detail::checked(sizes)};
  for (std::size_t d = 0; d != Rank; ++d)
    map.strides[d] = {{strides[d]}};
  return detail::make_slice(memory_source<Pointer>{pointer}, map);
}

/// A view of all of a buffer, vector, span or other contiguous range: flat, or in a shape of as many elements.
template <class Range, detail::size_like... Sizes>
  requires(!std::is_array_v<std::remove_reference_t<Range>> && requires(Range& range) { range.data() + range.size(); })
constexpr auto view(Range&& elements, Sizes... sizes) {
  static_assert(
      std::is_lvalue_reference_v<Range> || requires { elements.subspan(0); } || detail::is_slice<Range>,
      "the view would outlive this temporary's elements");
  if constexpr (sizeof...(Sizes) == 0) {
    return view(elements.data(), elements.size());
  } else {
    const auto shaped = view(elements.data(), sizes...);
    if (shaped.size() != elements.size())
      detail::fail("cannot view ", elements.size(), " elements as shape ", shaped.shape());
    return shaped;
  }
}

/// The view whose element (i, j, ...) is `function(i, j, ...)`.
template <class Function, detail::size_like... Sizes>
constexpr auto generate(const Function& function, Sizes... sizes) {
  return detail::indexed_slice(detail::function_source<Function, sizeof...(Sizes)>{function},
                               detail::shape_from(sizes...));
}

/// Gives any viewable type the members and operators of a slice.
template <viewable V>
constexpr auto as_slice(const V& v) {
  if constexpr (detail::is_slice<V>) {
    return v;
  } else {
    shape<V::rank> sizes{};
    for (std::size_t d = 0; d != V::rank; ++d)
      sizes[d] = detail::to_size(v.extent(d));
    return detail::indexed_slice(detail::function_source<V, V::rank>{v}, sizes);
  }
}

template <viewable V>
using slice_t = decltype(as_slice(std::declval<const V&>()));
template <viewable V>
using value_t = slice_t<V>::value_type;

} // namespace reach::nd
