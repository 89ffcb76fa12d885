// Constant structures that point to each other, and a global that start-up code fills.
#pragma once
#include <array>
#include <cmath>
#include <string_view>
struct Stop {
  std::string_view name;
  const Stop* next;
  double (*toll)(double);
};
extern const Stop ring[3];
inline const Stop ring[3] = {{"north", &ring[1], [](double x) { return x + 1; }},
                             {"east", &ring[2], std::sqrt},
                             {"south-west", &ring[0], nullptr}};
inline const std::array<double, 16> sines = []() noexcept {
  std::array<double, 16> made{};
  for (int k = 0; k < 16; ++k)
    made[k] = std::sin(k);
  return made;
}();
inline double run(int i, const double* in) {
  const Stop* at = ring;
  double total = sines[i % 16];
  for (int k = 0; k < i % 8; ++k, at = at->next)
    total += at->toll != nullptr ? at->toll(in[k]) : at->name[k];
  return total + static_cast<double>(at->name.size());
}
