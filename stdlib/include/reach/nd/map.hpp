// Views that compute each element from the elements of other views at the same index.
#pragma once

#include <reach/nd/nested.hpp>

namespace reach::nd {
namespace detail {

/// Unlike std::tuple, it is trivially copyable, and cheap to compile.
template <std::size_t Index, class T>
struct operand {
  T value;
};
template <class Indices, class... Ts>
struct operand_list;
template <std::size_t... I, class... Ts>
struct operand_list<std::index_sequence<I...>, Ts...> : operand<I, Ts>... {};
template <class... Ts>
using operands = operand_list<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t Index, class T>
constexpr const T& nth(const operand<Index, T>& list) {
  return list.value;
}
template <std::size_t Index, class T>
constexpr T& nth(operand<Index, T>& list) {
  return list.value;
}

/// Whether the references that a function returns never point into its arguments.
template <class Function>
inline constexpr bool refers_elsewhere = false;

/// A function may return a reference into its argument, which lasts only if the argument is a reference or a view.
template <class Function, class... Arguments>
using mapped_t = std::conditional_t<refers_elsewhere<Function> ||
                                        ((std::is_lvalue_reference_v<Arguments> || is_slice<Arguments>) && ...),
                                    std::invoke_result_t<const Function&, Arguments...>,
                                    std::remove_cvref_t<std::invoke_result_t<const Function&, Arguments...>>>;

template <class Source>
using reference_of = std::invoke_result_t<const Source&, const position<Source::channels>&>;

template <class Function, class... Sources>
struct mapped_source {
  static constexpr std::size_t channels = (Sources::channels + ...);
  Function function;
  operands<Sources...> sources;

  static constexpr std::size_t first_channel(std::size_t source) {
    constexpr std::size_t counts[] = {Sources::channels...};
    std::size_t first = 0;
    for (std::size_t i = 0; i != source; ++i)
      first += counts[i];
    return first;
  }

  /// The channels that belong to one operand.
  template <std::size_t I>
  static constexpr auto share(const position<channels>& place) {
    return place.template part<first_channel(I), first_channel(I + 1) - first_channel(I)>();
  }

  using reference = mapped_t<Function, reference_of<Sources>...>;
  constexpr reference operator()(const position<channels>& place) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> reference {
      return function(nth<I>(sources)(share<I>(place))...);
    }(std::index_sequence_for<Sources...>());
  }
};

template <class Map, class... Rest>
constexpr auto side_by_side(const Map& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) == 0)
    return first;
  else
    return first.beside(side_by_side(rest...));
}

/// The views have one shape.
template <class Function, class First, class... Rest>
constexpr auto combined(const Function& function, const First& first, const Rest&... rest) {
  constexpr layout loosest = [] {
    layout result = First::kind;
    ((result = std::max(result, Rest::kind)), ...);
    return sizeof...(Rest) == 0 ? result : std::min(result, layout::universal);
  }();
  using source = mapped_source<Function, typename First::source_type, typename Rest::source_type...>;
  return slice<source, typename First::extents_type, loosest>(source{function, {{first.source()}, {rest.source()}...}},
                                                              side_by_side(first.geometry(), rest.geometry()...));
}

template <std::size_t Left, std::size_t Right>
constexpr auto common_shape(const shape<Left>& left, const shape<Right>& right) {
  constexpr std::size_t rank = std::max(Left, Right);
  shape<rank> sizes{};
  for (std::size_t d = 0; d != rank; ++d) {
    const std::size_t a = d + Left + 1 > rank ? left[d + Left - rank] : 1;
    const std::size_t b = d + Right + 1 > rank ? right[d + Right - rank] : 1;
    if (a != b && a != 1 && b != 1)
      fail("cannot broadcast shapes ", left, " and ", right, " together");
    sizes[d] = a == 1 ? b : a;
  }
  return sizes;
}

template <class First, class Second, class Third, class... Rest>
constexpr auto common_shape(const First& first, const Second& second, const Third& third, const Rest&... rest) {
  return common_shape(common_shape(first, second), third, rest...);
}

template <std::size_t Left, std::size_t Right>
constexpr void require_same_shape(const char* what, const shape<Left>& left, const shape<Right>& right) {
  static_assert(Left == Right, "the views must have the same rank");
  for (std::size_t d = 0; d != Left; ++d) {
    if (left[d] != right[d])
      fail(what, " needs equal shapes, but got ", left, " and ", right);
  }
}

struct make_tuple_of_elements {
  template <class... Elements>
  constexpr std::tuple<Elements...> operator()(Elements&&... elements) const {
    return std::tuple<Elements...>(std::forward<Elements>(elements)...);
  }
};

template <class T>
struct convert {
  constexpr T operator()(const auto& value) const { return static_cast<T>(value); }
};

template <class Member>
struct select_member {
  Member member;
  constexpr auto& operator()(auto&& object) const { return object.*member; }
};

} // namespace detail

/// `function(element)` for each element. It is writable if the function returns a reference.
template <viewable V, class Function>
constexpr auto map(const V& v, const Function& function) {
  return detail::combined(function, as_slice(v));
}

/// `function(a, b, ...)` for the elements of several views, which are broadcast together.
template <class Function, viewable... Vs>
  requires(sizeof...(Vs) != 0)
constexpr auto zip_with(const Function& function, const Vs&... views) {
  if constexpr (sizeof...(Vs) == 1) {
    return map(views..., function);
  } else {
    const auto sizes = detail::common_shape(as_slice(views).shape()...);
    return detail::combined(function, broadcast(views, sizes)...);
  }
}

/// Tuples of the elements of views of one shape. Elements in memory are references, so the result is writable.
template <viewable First, viewable... Rest>
constexpr auto zip(const First& first, const Rest&... rest) {
  (detail::require_same_shape("zip", as_slice(first).shape(), as_slice(rest).shape()), ...);
  return detail::combined(detail::make_tuple_of_elements(), as_slice(first), as_slice(rest)...);
}

/// Part `Index` of each tuple or pair. Of a zip, it is the view that went in.
template <std::size_t Index, viewable V>
constexpr auto unzip(const V& v) {
  return map(v, [](auto&& parts) -> decltype(auto) { return std::get<Index>(parts); });
}

template <std::size_t Index, class... Sources, class Extents, layout Layout>
constexpr auto
unzip(const slice<detail::mapped_source<detail::make_tuple_of_elements, Sources...>, Extents, Layout>& v) {
  using zipped = detail::mapped_source<detail::make_tuple_of_elements, Sources...>;
  const auto& source = detail::nth<Index>(v.source().sources);
  using source_type = std::remove_cvref_t<decltype(source)>;
  return slice<source_type, Extents, Layout>(
      source, v.geometry().template channels<zipped::first_channel(Index), source_type::channels>());
}

/// One member of each element: `nd::member(particles, &particle::mass)`.
template <viewable V, class Class, class T>
constexpr auto member(const V& v, T Class::* which) {
  return map(v, detail::select_member<T Class::*>{which});
}

/// Each element, converted.
template <class T, viewable V>
constexpr auto as(const V& v) {
  return map(v, detail::convert<T>());
}

/// `function(v[i], v[i + 1], ...)` for each `Count` neighbours along an axis.
template <std::size_t Count, std::size_t Axis = 0, viewable V, class Function>
  requires(Count != 0)
constexpr auto slide(const V& v, const Function& function) {
  const auto whole = as_slice(v);
  const std::size_t size = std::max(whole.extent(Axis) + 1, Count) - Count;
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return detail::combined(function, detail::narrowed<Axis>(whole, size == 0 ? 0 : I, size == 0 ? 0 : I + size)...);
  }(std::make_index_sequence<Count>());
}

/// `v[i + 1] - v[i]` along an axis.
template <std::size_t Axis = 0, viewable V>
constexpr auto diff(const V& v) {
  return slide<2, Axis>(v, [](const auto& before, const auto& after) { return after - before; });
}

} // namespace reach::nd
