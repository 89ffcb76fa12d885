// Pointers to virtual members and to data members.
#pragma once
#include <functional>
struct Left {
  double a = 1;
  virtual ~Left() = default;
  [[nodiscard]] virtual double first() const { return a; }
};
struct Right {
  double b = 2;
  virtual ~Right() = default;
  [[nodiscard]] virtual double second() const { return b; }
  [[nodiscard]] double plain() const { return -b; }
};
struct Both : Left, Right {
  [[nodiscard]] double second() const override { return a * b; }
};
inline double run(int i, const double* in) {
  Both both;
  double Both::* const fields[2] = {&Both::a, &Both::b};
  both.*fields[i % 2] = in[i % 64];
  double (Both::* const methods[3])() const = {&Both::first, &Both::second, &Both::plain};
  return std::invoke(methods[i % 3], both) + std::mem_fn(&Right::second)(both);
}
