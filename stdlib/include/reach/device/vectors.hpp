// Vectors of 2, 3 and 4 numbers. They are laid out as CUDA's are: those of 2 and 4 are aligned for one access, and
// those of 3 have no padding.
#pragma once

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace reach {

template <class T, std::size_t Size>
struct vec;

#define REACH_VECTOR_INDEX(...)                                                                                        \
  constexpr T& operator[](std::size_t i) { return __VA_ARGS__; }                                                       \
  constexpr const T& operator[](std::size_t i) const { return __VA_ARGS__; }                                           \
  friend bool operator==(const vec&, const vec&) = default

template <class T>
struct alignas(2 * sizeof(T)) vec<T, 2> {
  T x, y;
  REACH_VECTOR_INDEX(i == 0 ? x : y);
};

template <class T>
struct vec<T, 3> {
  T x, y, z;
  REACH_VECTOR_INDEX(i == 0 ? x : i == 1 ? y : z);
};

template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) vec<T, 4> {
  T x, y, z, w;
  REACH_VECTOR_INDEX(i == 0 ? x : i == 1 ? y : i == 2 ? z : w);
};

#undef REACH_VECTOR_INDEX

/// The vector of `element(0)`, `element(1)` and so on.
template <class T, std::size_t Size>
constexpr vec<T, Size> make_vec(const auto& element) {
  vec<T, Size> result{};
  for (std::size_t i = 0; i != Size; ++i)
    result[i] = static_cast<T>(element(i));
  return result;
}

template <class To, class T, std::size_t Size>
constexpr vec<To, Size> vec_cast(const vec<T, Size>& a) {
  return make_vec<To, Size>([&](std::size_t i) { return a[i]; });
}

#define REACH_VECTOR_OPERATOR(symbol)                                                                                  \
  template <class T, std::size_t Size>                                                                                 \
  constexpr vec<T, Size> operator symbol(const vec<T, Size>& a, const vec<T, Size>& b) {                               \
    return make_vec<T, Size>([&](std::size_t i) { return a[i] symbol b[i]; });                                         \
  }                                                                                                                    \
  template <class T, std::size_t Size>                                                                                 \
  constexpr vec<T, Size> operator symbol(const vec<T, Size>& a, std::type_identity_t<T> b) {                           \
    return make_vec<T, Size>([&](std::size_t i) { return a[i] symbol b; });                                            \
  }                                                                                                                    \
  template <class T, std::size_t Size>                                                                                 \
  constexpr vec<T, Size> operator symbol(std::type_identity_t<T> a, const vec<T, Size>& b) {                           \
    return make_vec<T, Size>([&](std::size_t i) { return a symbol b[i]; });                                            \
  }                                                                                                                    \
  template <class T, std::size_t Size>                                                                                 \
  constexpr vec<T, Size>& operator symbol## = (vec<T, Size> & a, const auto& b) {                                      \
    return a = a symbol b;                                                                                             \
  }

REACH_VECTOR_OPERATOR(+)
REACH_VECTOR_OPERATOR(-)
REACH_VECTOR_OPERATOR(*)
REACH_VECTOR_OPERATOR(/)
#undef REACH_VECTOR_OPERATOR

template <class T, std::size_t Size>
constexpr vec<T, Size> operator-(const vec<T, Size>& a) {
  return make_vec<T, Size>([&](std::size_t i) { return -a[i]; });
}

template <class T, std::size_t Size>
constexpr T dot(const vec<T, Size>& a, const vec<T, Size>& b) {
  T sum = a[0] * b[0];
  for (std::size_t i = 1; i != Size; ++i)
    sum += a[i] * b[i];
  return sum;
}

template <class T>
constexpr vec<T, 3> cross(const vec<T, 3>& a, const vec<T, 3>& b) {
  return (vec<T, 3>{a.y, a.z, a.x} * vec<T, 3>{b.z, b.x, b.y}) - (vec<T, 3>{a.z, a.x, a.y} * vec<T, 3>{b.y, b.z, b.x});
}

template <class T, std::size_t Size>
auto length(const vec<T, Size>& a) {
  return std::sqrt(dot(a, a));
}

template <class T, std::size_t Size>
  requires(!std::is_integral_v<T>)
vec<T, Size> normalized(const vec<T, Size>& a) {
  return a / static_cast<T>(length(a));
}

using float2 = vec<float, 2>;
using float3 = vec<float, 3>;
using float4 = vec<float, 4>;
using double2 = vec<double, 2>;
using double3 = vec<double, 3>;
using double4 = vec<double, 4>;
using int2 = vec<int, 2>;
using int3 = vec<int, 3>;
using int4 = vec<int, 4>;

} // namespace reach
