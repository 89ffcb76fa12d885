// Views with random shapes and strides. They have one type, so one kernel meets every strategy's cases.
#pragma once

#include "support/device_test.hpp"

#include <random>

namespace nd = reach::nd;

/// Elements that both the device and the test can use, with the test's own copy to compute expectations in.
template <class T>
struct mirrored {
  mirrored(reach::queue& q, std::vector<T> values) : host(std::move(values)), device(q, host) {}

  std::vector<T> host;
  reach::buffer<T> device;
};

struct random_layout {
  nd::shape<3> sizes;
  std::array<std::ptrdiff_t, 3> strides;
  std::ptrdiff_t origin;
  std::size_t span;

  template <class T>
  auto over(T* elements) const {
    return nd::view(elements + origin, sizes, strides);
  }
};

class dice {
public:
  std::size_t below(std::size_t limit) { return engine_() % limit; }

  /// Odd, tiny, skinny and tile-sized extents.
  nd::shape<3> shape() {
    constexpr std::size_t choices[] = {1, 1, 2, 3, 4, 7, 16, 24, 33, 64, 67, 130, 260, 1030, 5000};
    while (true) {
      nd::shape<3> sizes{};
      for (std::size_t& size : sizes)
        size = choices[below(std::size(choices))];
      if (sizes[0] * sizes[1] * sizes[2] <= 150000)
        return sizes;
    }
  }

  /// The axes in any order, some reversed, with gaps, at any alignment.
  random_layout layout(const nd::shape<3>& sizes) {
    std::array<std::size_t, 3> order{2, 1, 0};
    if (below(2) == 0)
      std::ranges::shuffle(order, engine_);
    random_layout result{sizes, {}, static_cast<std::ptrdiff_t>(below(2) * below(4)), 0};
    std::size_t stride = below(6) == 0 ? 2 : 1;
    for (const std::size_t d : order) {
      const bool is_reversed = below(6) == 0;
      result.strides[d] = static_cast<std::ptrdiff_t>(stride) * (is_reversed ? -1 : 1);
      result.origin += static_cast<std::ptrdiff_t>(is_reversed ? stride * (sizes[d] - 1) : 0);
      stride *= sizes[d] + (below(4) == 0 ? 1 : 0);
    }
    result.span = stride + 4;
    return result;
  }

  template <class T>
  std::vector<T> values(std::size_t count, std::size_t limit, int least = 0) {
    std::vector<T> result(count);
    for (T& each : result)
      each = static_cast<T>(static_cast<long>(below(limit)) + least);
    return result;
  }

private:
  std::mt19937_64 engine_{5}; // NOLINT(bugprone-random-generator-seed): failures must repeat.
};

inline void for_each_index(const nd::shape<3>& sizes, const auto& visit) {
  for (std::size_t i = 0; i != sizes[0]; ++i)
    for (std::size_t j = 0; j != sizes[1]; ++j)
      for (std::size_t k = 0; k != sizes[2]; ++k)
        visit(i, j, k);
}

/// Composing maps x -> a * x + b is associative but not commutative, so it shows any change of order.
struct compose {
  unsigned operator()(unsigned first, unsigned second) const {
    return ((((first >> 16U) * (second >> 16U)) | 1U) << 16U) | (((first * ((second >> 16U) | 1U)) + second) & 0xFFFFU);
  }
};

inline std::vector<unsigned> random_maps(dice& random, std::size_t count) {
  auto maps = random.values<unsigned>(count, 1UL << 32U);
  for (unsigned& each : maps)
    each |= 1U << 16U;
  return maps;
}
