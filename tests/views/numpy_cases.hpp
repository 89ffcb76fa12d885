// What the programs of against_numpy.py share. A case is three files: its input, NumPy's result, and ours.
#pragma once

#include "support/tested_devices.hpp"

#include <reach/reach.hpp>

namespace nd = reach::nd;

inline constexpr auto total = [](auto v) {
  long sum = 0;
  for (const long element : v)
    sum += element;
  return sum;
};

class numpy_cases {
public:
  explicit numpy_cases(std::string prefix) : prefix_(std::move(prefix)) {}

  /// Exits if any device disagrees with NumPy.
  template <std::size_t From, std::size_t To>
  void run(int number, const auto& compute) const {
    const std::string path = prefix_ + "." + std::to_string(number);
    const auto expected = nd::load_npy<long, To>(path + ".expected.npy");
    for (const std::string& device : tested_devices()) {
      reach::queue q(device.c_str());
      const reach::device_array<long, From> in(q, nd::load_npy<long, From>(path + ".in.npy"));
      reach::device_array<long, To> out(q, expected.shape());
      compute(q, out.view(), in.view());
      const auto result = out.read(q);
      nd::save_npy(path + ".out.npy", result.view());
      const bool is_right = nd::to_vector(result.view()) == nd::to_vector(expected.view());
      std::printf("case %d on %s: %s\n", number, device.c_str(), is_right ? "right" : "wrong");
      if (!is_right)
        std::exit(1);
    }
  }

private:
  std::string prefix_;
};
