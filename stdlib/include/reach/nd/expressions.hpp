// Operators and maths on views. Each is lazy, follows C++'s rules for the elements, and broadcasts as NumPy does.
#pragma once

#include <reach/nd/map.hpp>

#include <cmath>

namespace reach::nd {
namespace detail {

template <class Function, class Scalar, bool IsLeft>
struct with_scalar {
  Function function;
  Scalar scalar;

  constexpr auto operator()(const auto& element) const {
    if constexpr (IsLeft)
      return function(scalar, element);
    else
      return function(element, scalar);
  }
};

template <class T>
struct constant_source {
  static constexpr std::size_t channels = 0;
  T value;

  constexpr T operator()(const position<0>& /*place*/) const { return value; }
};

/// A scalar becomes a view of rank 0.
template <class T>
constexpr auto as_operand(const T& value) {
  if constexpr (viewable<T>)
    return as_slice(value);
  else
    return contiguous_slice(constant_source<T>{value});
}

/// Streams and containers are left to their own operators.
template <class Left, class Right>
concept binary_operands = (viewable<Left> || viewable<Right>) && std::is_trivially_destructible_v<Left> &&
                          std::is_trivially_destructible_v<Right>;

/// A scalar goes into the function, so the other operand keeps its layout.
template <class Function, class Left, class Right>
constexpr auto binary(const Function& function, const Left& left, const Right& right) {
  if constexpr (!viewable<Left>)
    return map(right, with_scalar<Function, Left, true>{function, left});
  else if constexpr (!viewable<Right>)
    return map(left, with_scalar<Function, Right, false>{function, right});
  else
    return zip_with(function, left, right);
}

} // namespace detail

#define REACH_ND_UNARY(name, functor, ...)                                                                             \
  namespace detail {                                                                                                   \
  struct functor {                                                                                                     \
    template <class T>                                                                                                 \
    constexpr auto operator()(const T& a) const {                                                                      \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
  };                                                                                                                   \
  }                                                                                                                    \
  template <viewable V>                                                                                                \
  constexpr auto name(const V& v) {                                                                                    \
    return map(v, detail::functor());                                                                                  \
  }

#define REACH_ND_BINARY(name, functor, ...)                                                                            \
  namespace detail {                                                                                                   \
  struct functor {                                                                                                     \
    template <class A, class B>                                                                                        \
    constexpr auto operator()(const A& a, const B& b) const {                                                          \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
  };                                                                                                                   \
  }                                                                                                                    \
  template <class Left, class Right>                                                                                   \
    requires detail::binary_operands<Left, Right>                                                                      \
  constexpr auto name(const Left& left, const Right& right) {                                                          \
    return detail::binary(detail::functor(), left, right);                                                             \
  }

#define REACH_ND_PREFIX(symbol, functor) REACH_ND_UNARY(operator symbol, functor, return symbol a)
#define REACH_ND_INFIX(symbol, functor) REACH_ND_BINARY(operator symbol, functor, return a symbol b)
// The using-declaration lets an element type's own function be found too.
#define REACH_ND_MATHS(name) REACH_ND_UNARY(name, name##_of, using std::name; return name(a))
#define REACH_ND_MATHS_2(name) REACH_ND_BINARY(name, name##_of, using std::name; return name(a, b))

// clang-format off
REACH_ND_PREFIX(-, negate) REACH_ND_PREFIX(~, complement) REACH_ND_PREFIX(!, logical_not)

REACH_ND_INFIX(+, add) REACH_ND_INFIX(-, subtract) REACH_ND_INFIX(*, multiply) REACH_ND_INFIX(/, divide)
REACH_ND_INFIX(%, modulo) REACH_ND_INFIX(&, bit_and) REACH_ND_INFIX(|, bit_or) REACH_ND_INFIX(^, bit_xor)
REACH_ND_INFIX(<<, shift_left) REACH_ND_INFIX(>>, shift_right) REACH_ND_INFIX(&&, both) REACH_ND_INFIX(||, either)
REACH_ND_INFIX(==, equal) REACH_ND_INFIX(!=, unequal) REACH_ND_INFIX(<, less) REACH_ND_INFIX(>, greater)
REACH_ND_INFIX(<=, at_most) REACH_ND_INFIX(>=, at_least)

REACH_ND_MATHS(abs) REACH_ND_MATHS(sqrt) REACH_ND_MATHS(cbrt) REACH_ND_MATHS(exp) REACH_ND_MATHS(exp2)
REACH_ND_MATHS(expm1) REACH_ND_MATHS(log) REACH_ND_MATHS(log2) REACH_ND_MATHS(log10) REACH_ND_MATHS(log1p)
REACH_ND_MATHS(sin) REACH_ND_MATHS(cos) REACH_ND_MATHS(tan) REACH_ND_MATHS(asin) REACH_ND_MATHS(acos)
REACH_ND_MATHS(atan) REACH_ND_MATHS(sinh) REACH_ND_MATHS(cosh) REACH_ND_MATHS(tanh) REACH_ND_MATHS(asinh)
REACH_ND_MATHS(acosh) REACH_ND_MATHS(atanh) REACH_ND_MATHS(erf) REACH_ND_MATHS(erfc) REACH_ND_MATHS(floor)
REACH_ND_MATHS(ceil) REACH_ND_MATHS(round) REACH_ND_MATHS(trunc) REACH_ND_MATHS(isnan) REACH_ND_MATHS(isinf)
REACH_ND_MATHS(isfinite)

REACH_ND_MATHS_2(pow) REACH_ND_MATHS_2(atan2) REACH_ND_MATHS_2(hypot) REACH_ND_MATHS_2(fmod) REACH_ND_MATHS_2(copysign)
REACH_ND_BINARY(minimum, smaller, return b < a ? b : a)
REACH_ND_BINARY(maximum, larger, return a < b ? b : a)

#undef REACH_ND_UNARY
#undef REACH_ND_BINARY
#undef REACH_ND_PREFIX
#undef REACH_ND_INFIX
#undef REACH_ND_MATHS
#undef REACH_ND_MATHS_2

/// `condition ? yes : no` for each element. Both sides are evaluated, and either may be a scalar.
template <viewable Condition, class Yes, class No>
constexpr auto where(const Condition& condition, const Yes& yes, const No& no) {
  return zip_with([](bool is_set, const auto& a, const auto& b) { return is_set ? a : b; }, condition,
                  detail::as_operand(yes), detail::as_operand(no));
}
// clang-format on

} // namespace reach::nd
