// Shapes, positions, and the affine map from one to the other that every view has.
#pragma once

#include <reach/runtime/error.hpp>

#include <array>
#include <cassert>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

/// For code that runs once for a whole view, and is not worth the time that optimising it for speed takes.
#ifdef __clang__
#define REACH_FOR_SIZE [[clang::minsize]]
#else
#define REACH_FOR_SIZE
#endif

namespace reach::nd {

/// A view's extents, or an index into it. The last axis is the fastest.
template <std::size_t Rank>
using shape = std::array<std::size_t, Rank>;

inline constexpr std::size_t dynamic = static_cast<std::size_t>(-1);

/// An extent that is part of the view's type: `nd::view(p, n, nd::fixed<3>)`.
template <std::size_t Extent>
inline constexpr std::integral_constant<std::size_t, Extent> fixed{};

namespace detail {

struct nothing {};

REACH_FOR_SIZE inline void append(std::string& text, const char* part) { text.append(part); }
inline void append(std::string& text, const std::string& part) { append(text, part.c_str()); }

template <std::integral Number>
REACH_FOR_SIZE void append(std::string& text, Number number) {
  append(text, std::to_string(number));
}

template <std::size_t Rank>
REACH_FOR_SIZE void append(std::string& text, const shape<Rank>& sizes) {
  append(text, "(");
  for (std::size_t d = 0; d != Rank; ++d) {
    append(text, d == 0 ? "" : ", ");
    append(text, sizes[d]);
  }
  append(text, ")");
}

template <class... Parts>
[[noreturn]] REACH_FOR_SIZE void fail(const Parts&... parts) {
  std::string message;
  (detail::append(message, parts), ...);
  reach::detail::raise(error(message));
}

/// A kernel can report a message only if it is a literal in the throw.
constexpr void check_bounds([[maybe_unused]] bool is_inside) {
#if !defined(NDEBUG) && defined(__cpp_exceptions)
  if (!is_inside)
    throw error("a view's index is out of bounds");
#else
  assert(is_inside && "a view's index is out of bounds");
#endif
}

template <class T>
inline constexpr std::size_t static_extent_of = dynamic;
template <std::size_t Extent>
inline constexpr std::size_t static_extent_of<std::integral_constant<std::size_t, Extent>> = Extent;

template <class T>
concept size_like = std::integral<T> || static_extent_of<T> != dynamic;

template <size_like Size>
constexpr std::size_t to_size(Size size) {
  if constexpr (std::signed_integral<Size>) {
    if (size < 0)
      fail("an extent or count cannot be negative, but is ", size);
  }
  return static_cast<std::size_t>(size);
}

template <std::size_t Rank>
constexpr std::size_t product(const shape<Rank>& sizes) {
  std::size_t total = 1;
  for (const std::size_t size : sizes)
    total *= size;
  return total;
}

template <std::size_t Rank>
constexpr shape<Rank> checked(const shape<Rank>& sizes) {
  std::ptrdiff_t total = 1;
  for (const std::size_t size : sizes) {
    if (size != 0 && __builtin_mul_overflow(total, size, &total))
      fail("the shape ", sizes, " has too many elements");
  }
  return sizes;
}

template <size_like... Sizes>
constexpr shape<sizeof...(Sizes)> shape_from(Sizes... sizes) {
  return checked<sizeof...(Sizes)>({to_size(sizes)...});
}

/// The index of the nth element in row-major order.
template <std::size_t Rank>
constexpr shape<Rank> unflatten(std::size_t nth, const shape<Rank>& sizes) {
  shape<Rank> index{};
  for (std::size_t d = Rank; d-- != 0;) {
    index[d] = d == 0 ? nth : nth % sizes[d];
    nth = d == 0 ? 0 : nth / sizes[d];
  }
  return index;
}

template <std::size_t First, std::size_t Count, class T, std::size_t Size>
constexpr std::array<T, Count> part(const std::array<T, Size>& whole) {
  std::array<T, Count> result{};
  for (std::size_t i = 0; i != Count; ++i)
    result[i] = whole[First + i];
  return result;
}

template <class T, std::size_t Left, std::size_t Right>
constexpr std::array<T, Left + Right> joined(const std::array<T, Left>& left, const std::array<T, Right>& right) {
  std::array<T, Left + Right> result{};
  for (std::size_t i = 0; i != Left; ++i)
    result[i] = left[i];
  for (std::size_t i = 0; i != Right; ++i)
    result[Left + i] = right[i];
  return result;
}

constexpr std::size_t divide_up(std::size_t total, std::size_t step) {
  return (total / step) + (total % step != 0 ? 1 : 0);
}

} // namespace detail

/// Each extent is a number, or `dynamic`. It is empty if all are numbers.
template <std::size_t... Extents>
class extents {
public:
  static constexpr std::size_t rank = sizeof...(Extents);
  static constexpr shape<rank> known{Extents...};
  static constexpr bool is_static = ((Extents != dynamic) && ...);

  extents() = default;
  constexpr explicit extents([[maybe_unused]] const shape<rank>& sizes) {
    if constexpr (!is_static)
      sizes_ = sizes;
  }

  [[nodiscard]] constexpr shape<rank> sizes() const {
    if constexpr (is_static) {
      return {Extents...};
    } else {
      return [this]<std::size_t... D>(std::index_sequence<D...>) {
        return shape<rank>{(Extents == dynamic ? sizes_[D] : Extents)...};
      }(std::make_index_sequence<rank>());
    }
  }

private:
  [[no_unique_address]] std::conditional_t<is_static, detail::nothing, shape<rank>> sizes_{};
};

namespace detail {

template <std::size_t... D>
extents<(D * 0) + dynamic...> all_dynamic(std::index_sequence<D...>);

template <class Extents, std::size_t First, std::size_t... D>
extents<Extents::known[First + D]...> some_extents(std::index_sequence<D...>);

template <class Extents, std::size_t First, std::size_t Count>
using extents_part = decltype(some_extents<Extents, First>(std::make_index_sequence<Count>()));

} // namespace detail

template <std::size_t Rank>
using dynamic_extents = decltype(detail::all_dynamic(std::make_index_sequence<Rank>()));

/// A place in a source of elements, or the step between two places. Memory has one channel, the offset. An
/// expression has the channels of all its operands, so one operation on strides serves every kind of view.
template <std::size_t Channels>
struct position {
  std::array<std::ptrdiff_t, Channels> at{};

  static constexpr position all(std::ptrdiff_t value) {
    position result;
    for (std::ptrdiff_t& each : result.at)
      each = value;
    return result;
  }

  template <std::size_t First, std::size_t Count>
  [[nodiscard]] constexpr position<Count> part() const {
    return {detail::part<First, Count>(at)};
  }

  constexpr position& operator+=(const position& step) {
    for (std::size_t k = 0; k != Channels; ++k)
      at[k] += step.at[k];
    return *this;
  }
  friend constexpr position operator+(position start, const position& step) { return start += step; }
  friend constexpr position operator*(position step, std::integral auto times) {
    for (std::ptrdiff_t& each : step.at)
      each *= static_cast<std::ptrdiff_t>(times);
    return step;
  }
  friend constexpr bool operator==(const position& left, const position& right) {
    bool is_same = true;
    for (std::size_t k = 0; k != Channels; ++k)
      is_same &= left.at[k] == right.at[k];
    return is_same;
  }
};

/// Element `index` is at `origin + index[0] * strides[0] + ...`.
template <std::size_t Rank, std::size_t Channels>
struct geometry {
  shape<Rank> sizes{};
  std::array<position<Channels>, Rank> strides{};
  position<Channels> origin{};

  /// `Count` neighbouring axes.
  template <std::size_t First, std::size_t Count>
  [[nodiscard]] constexpr geometry<Count, Channels> axes() const {
    return {detail::part<First, Count>(sizes), detail::part<First, Count>(strides), origin};
  }

  /// These axes, then those of `inner`.
  template <std::size_t Inner>
  [[nodiscard]] constexpr geometry<Rank + Inner, Channels> around(const geometry<Inner, Channels>& inner) const {
    return {detail::joined(sizes, inner.sizes), detail::joined(strides, inner.strides), origin};
  }

  /// These channels, then those of `other`, which has the same shape.
  template <std::size_t More>
  [[nodiscard]] constexpr geometry<Rank, Channels + More> beside(const geometry<Rank, More>& other) const {
    geometry<Rank, Channels + More> both{sizes, {}, {detail::joined(origin.at, other.origin.at)}};
    for (std::size_t d = 0; d != Rank; ++d)
      both.strides[d] = {detail::joined(strides[d].at, other.strides[d].at)};
    return both;
  }

  template <std::size_t First, std::size_t Count>
  [[nodiscard]] constexpr geometry<Rank, Count> channels() const {
    geometry<Rank, Count> some{sizes, {}, origin.template part<First, Count>()};
    for (std::size_t d = 0; d != Rank; ++d)
      some.strides[d] = strides[d].template part<First, Count>();
    return some;
  }
};

/// Which strides a view stores. The others are constants, or follow from its extents.
enum class layout : unsigned char {
  contiguous, ///< None: it is row-major, with no gaps.
  canonical,  ///< All but the last, which is 1.
  universal,  ///< All.
  indexed,    ///< None: each axis is a channel of its own.
};

} // namespace reach::nd
