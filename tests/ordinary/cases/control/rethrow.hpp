// Rethrowing, throwing from a handler, and unwinding through recursion.
#pragma once
#include <exception>
struct Base {
  int code;
};
struct Padding {
  double unused = 0;
};
struct Derived : Padding, Base {
  explicit Derived(int code) : Base{code} {}
};
struct Watcher {
  int& seen;
  ~Watcher() { seen += 1 + 10 * std::uncaught_exceptions(); }
};
inline int descend(int depth, int i, int& seen) {
  const Watcher watcher{seen};
  if (depth == 0 && i % 3 != 0)
    throw Derived(i);
  return depth == 0 ? 0 : 1 + descend(depth - 1, i, seen);
}
inline double run(int i, const double* in) {
  int seen = 0;
  double result = 0;
  try {
    try {
      result = descend(i % 7, i, seen);
    } catch (Base& b) {
      b.code += 5;
      if (i % 3 == 1)
        throw;
      throw in[b.code % 64];
    }
  } catch (const Derived& d) {
    result = d.code;
  } catch (double x) {
    result = x;
  }
  return result + seen * 1000;
}
