// Views that compute their elements from nothing but an index, and products of views.
#pragma once

#include <reach/nd/expressions.hpp>
#include <reach/nd/indirect.hpp>

#include <cstdint>
#include <limits>

namespace reach::nd {
namespace detail {

template <class T>
struct counting_source {
  static constexpr std::size_t channels = 1;

  constexpr T operator()(const position<1>& place) const { return static_cast<T>(place.at[0]); }
};

/// SplitMix64's output function.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

/// In [0, 1), from the top bits.
template <std::floating_point T>
constexpr T to_unit(std::uint64_t bits) {
  constexpr int digits = std::min(std::numeric_limits<T>::digits, 53);
  return static_cast<T>(static_cast<std::int64_t>(bits >> (64 - digits))) / static_cast<T>(std::int64_t{1} << digits);
}

template <class Left, class Right>
struct kronecker_source {
  static constexpr std::size_t channels = Left::rank;
  Left left;
  Right right;

  constexpr auto operator()(const position<channels>& place) const {
    shape<channels> outer = to_index(place);
    shape<channels> inner{};
    for (std::size_t d = 0; d != channels; ++d) {
      inner[d] = outer[d] % right.shape()[d];
      outer[d] /= right.shape()[d];
    }
    return left[outer] * right[inner];
  }
  void for_each_view(const auto& visit) const {
    visit(left);
    visit(right);
  }
};

} // namespace detail

/// 0, 1, 2, ... in row-major order.
template <class T = std::ptrdiff_t, detail::size_like... Sizes>
constexpr auto iota(Sizes... sizes) {
  return detail::contiguous_slice(detail::counting_source<T>(), sizes...);
}

/// `count` evenly spaced values. The first and the last are exact.
template <std::floating_point T>
constexpr auto linspace(T first, T last, std::integral auto count) {
  const auto steps = static_cast<std::ptrdiff_t>(std::max<std::size_t>(detail::to_size(count), 2) - 1);
  return map(iota(count), [first, last, steps, step = (last - first) / static_cast<T>(steps)](std::ptrdiff_t i) {
    return i == steps ? last : first + (static_cast<T>(i) * step);
  });
}

/// A value at every index; or a view, along new leading axes.
template <class T, detail::size_like... Sizes>
constexpr auto repeat(const T& value, Sizes... sizes) {
  const auto repeated = detail::as_operand(value);
  return broadcast(repeated, detail::joined(detail::shape_from(sizes...), repeated.shape()));
}

/// The elements of `v` over and over, `count` in all.
template <viewable V>
constexpr auto cycle(const V& v, std::integral auto count) {
  const auto period = flattened(v);
  if (period.empty() && count != 0)
    detail::fail("cannot cycle through the empty shape ", as_slice(v).shape());
  return gather(period, iota<std::size_t>(count) % period.size());
}

/// Element (i, j, ...) is the tuple of `first(i)`, `second(j)` and so on.
template <viewable... Vs>
  requires((Vs::rank == 1) && ...)
constexpr auto cartesian(const Vs&... views) {
  const auto sizes = detail::shape_from(views.extent(0)...);
  const auto along = [&](const auto& line, std::size_t axis) {
    geometry<sizeof...(Vs), std::remove_cvref_t<decltype(line)>::channels> map{sizes, {}, line.geometry().origin};
    map.strides[axis] = line.geometry().strides[0];
    return detail::make_slice(line.source(), map);
  };
  return [&]<std::size_t... D>(std::index_sequence<D...>) {
    return zip(along(as_slice(views), D)...);
  }(std::index_sequence_for<Vs...>());
}

/// The Kronecker product: a block `left(i, j) * right` for each element of `left`.
template <viewable Left, viewable Right>
constexpr auto kronecker(const Left& left, const Right& right) {
  static_assert(Left::rank == Right::rank, "the views must have the same rank");
  const detail::kronecker_source<slice_t<Left>, slice_t<Right>> source{as_slice(left), as_slice(right)};
  shape<Left::rank> sizes = source.left.shape();
  detail::checked(detail::joined(sizes, source.right.shape()));
  for (std::size_t d = 0; d != Left::rank; ++d)
    sizes[d] *= source.right.extent(d);
  return detail::indexed_slice(source, sizes);
}

/// 64 random bits that depend only on the seed and the element's row-major number. Not for cryptography.
template <detail::size_like... Sizes>
constexpr auto random_bits(std::uint64_t seed, Sizes... sizes) {
  // The second round keeps the streams of two seeds from being shifts of one another.
  return map(iota<std::uint64_t>(sizes...), [key = detail::scramble(seed + 1)](std::uint64_t nth) {
    return detail::scramble(detail::scramble((nth * 0x9E3779B97F4A7C15) + key) ^ key);
  });
}

/// In [0, 1).
template <std::floating_point T = float, detail::size_like... Sizes>
constexpr auto random_uniform(std::uint64_t seed, Sizes... sizes) {
  return map(random_bits(seed, sizes...), [](std::uint64_t bits) { return detail::to_unit<T>(bits); });
}

/// With mean 0 and variance 1, by the Box-Muller transform.
template <std::floating_point T = float, detail::size_like... Sizes>
constexpr auto random_normal(std::uint64_t seed, Sizes... sizes) {
  return map(random_bits(seed, sizes...), [](std::uint64_t bits) {
    constexpr auto turn = static_cast<T>(6.283185307179586);
    return std::sqrt(-2 * std::log(1 - detail::to_unit<T>(bits))) *
           std::cos(turn * detail::to_unit<T>(detail::scramble(bits)));
  });
}

} // namespace reach::nd
