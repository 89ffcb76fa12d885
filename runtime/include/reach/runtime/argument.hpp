// Describes C++ values to the C interface.
#pragma once

#include <reach/reach.h>
#include <reach/runtime/grid.hpp>

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace reach {

template <class T>
class buffer;

/// Wraps an argument of a launch, to ask for code that is compiled for its value. The launch waits for that code.
template <class T>
struct specialize {
  explicit specialize(const T& argument) : value(argument) {}
  T value;
};

/// Waits until the kernels that are being specialised in the background are ready.
inline void wait_for_specialization() { reach_wait_for_specialization(); }

namespace detail {

template <class T>
inline constexpr bool is_specialized = false;
template <class T>
inline constexpr bool is_specialized<specialize<T>> = true;

template <class T>
decltype(auto) unwrapped(T&& argument) {
  if constexpr (is_specialized<std::remove_cvref_t<T>>)
    return (argument.value);
  else
    return std::forward<T>(argument);
}

template <class... Arguments>
reach_grid shape_for(const grid& range) {
  reach_grid shape = range.shape();
  [[maybe_unused]] std::uint64_t bit = 1;
  ((shape.specialized |= is_specialized<std::remove_cvref_t<Arguments>> ? bit : 0, bit *= 2), ...);
  return shape;
}

template <class T>
constexpr reach_type type_of() {
  if constexpr (std::is_void_v<T>) {
    return {};
  } else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T> || std::is_null_pointer_v<T>) {
    using target = std::remove_cv_t<
        std::conditional_t<std::is_reference_v<T>, std::remove_reference_t<T>, std::remove_pointer_t<T>>>;
    constexpr reach_type numbers = type_of<std::conditional_t<std::is_arithmetic_v<target>, target, void>>();
    return {REACH_KIND_POINTER, sizeof(void*), numbers.kind, numbers.size};
  } else if constexpr (std::is_enum_v<T>) {
    return type_of<std::underlying_type_t<T>>();
  } else {
    constexpr reach_kind kind = std::is_same_v<std::remove_cv_t<T>, bool> ? REACH_KIND_BOOL
                                : std::is_floating_point_v<T>             ? REACH_KIND_REAL
                                : std::is_signed_v<T>                     ? REACH_KIND_SIGNED
                                : std::is_unsigned_v<T>                   ? REACH_KIND_UNSIGNED
                                                                          : REACH_KIND_RECORD;
    return {kind, sizeof(T), REACH_KIND_NONE, 0};
  }
}

template <class T>
reach_argument argument_of(const T& value) {
  static_assert(std::is_trivially_destructible_v<T> || std::is_polymorphic_v<T>,
                "a kernel's arguments are copied as bytes; pass a buffer's data()");
  static_assert(!std::is_array_v<T>, "pass a pointer, or a std::array");
  return {type_of<T>(), __builtin_addressof(value), 0};
}

} // namespace detail
} // namespace reach
