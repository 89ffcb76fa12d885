// Operations for reductions and scans.
#pragma once

namespace reach {

/// An operation whose operands may be swapped. Reductions then take elements in whatever order is fastest.
template <class Operation>
struct commutative {
  Operation operation;

  template <class T>
  constexpr auto operator()(const T& left, const T& right) const {
    return operation(left, right);
  }
};
template <class Operation>
commutative(Operation) -> commutative<Operation>;

struct sum_of {
  template <class T>
  constexpr T operator()(const T& left, const T& right) const {
    return static_cast<T>(left + right);
  }
};

/// A NaN wins, as in NumPy.
struct min_of {
  template <class T>
  constexpr T operator()(const T& left, const T& right) const {
    return right < left || right != right ? right : left; // NOLINT(misc-redundant-expression)
  }
};

struct max_of {
  template <class T>
  constexpr T operator()(const T& left, const T& right) const {
    return left < right || right != right ? right : left; // NOLINT(misc-redundant-expression)
  }
};

} // namespace reach
