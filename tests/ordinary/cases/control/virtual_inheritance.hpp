// A diamond, with dynamic_cast and typeid.
#pragma once
#include <typeinfo>
struct Body {
  double mass = 1;
  virtual ~Body() = default;
  [[nodiscard]] virtual double weight() const { return mass; }
};
struct Charged : virtual Body {
  double charge = 2;
  [[nodiscard]] double weight() const override { return mass + charge; }
};
struct Spinning : virtual Body {
  double spin = 3;
  [[nodiscard]] virtual double turn() const { return spin * mass; }
};
struct Electron final : Charged, Spinning {
  [[nodiscard]] double turn() const override { return spin + charge + mass; }
};
inline double run(int i, const double* in) {
  Charged charged;
  Spinning spinning;
  Electron electron;
  Body* const all[3] = {&charged, &spinning, &electron};
  Body& body = *all[i % 3];
  body.mass = in[i % 64];
  const auto* turning = dynamic_cast<const Spinning*>(&body);
  return body.weight() + (turning != nullptr ? turning->turn() : -7) + (typeid(body) == typeid(Electron) ? 100 : 0) +
         (dynamic_cast<const Charged*>(turning) != nullptr ? 1000 : 0) +
         (dynamic_cast<const void*>(&body) == &electron ? 0.5 : 0);
}
