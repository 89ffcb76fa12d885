#include "openmp.hpp"

#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace {

using std::cos, std::erf, std::exp, std::log, std::sin, std::sqrt;
#include "dialect.h"
#include "kernels.cl"

template <auto Kernel, class... Parameters>
void loop(const reach_grid& range, Parameters... arguments) {
  const auto width = static_cast<long>(range.items[0]);
  const auto height = static_cast<long>(range.items[1]);
  const auto depth = static_cast<long>(range.items[2]);
  if (height * depth == 1) {
#pragma omp parallel for simd
    for (long x = 0; x < width; ++x)
      Kernel({x, 0, 0}, arguments...);
    return;
  }
#pragma omp parallel for collapse(2)
  for (long z = 0; z < depth; ++z) {
    for (long y = 0; y < height; ++y) {
#pragma omp simd
      for (long x = 0; x < width; ++x)
        Kernel({x, y, z}, arguments...);
    }
  }
}

template <auto Kernel>
void unpack(const reach_grid& range, void* const* arguments) {
  [&]<class... Parameters>(void (* /*kernel*/)(std::array<long, 3>, Parameters...)) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      loop<Kernel>(range, *static_cast<Parameters*>(arguments[Index])...);
    }(std::index_sequence_for<Parameters...>());
  }(Kernel);
}

} // namespace

bool run_with_openmp(std::string_view kernel, const reach_grid& range, void* const* arguments) {
#define LOOP(name)                                                                                                     \
  {                                                                                                                    \
    #name, unpack<name>                                                                                                \
  }
  static const std::map<std::string_view, void (*)(const reach_grid&, void* const*)> loops{
      LOOP(triad),     LOOP(black_scholes),  LOOP(mandelbrot),     LOOP(nbody),          LOOP(permute),
      LOOP(convolve),  LOOP(stencil),        LOOP(sparse_product), LOOP(nearest_centre), LOOP(life),
      LOOP(bilateral), LOOP(collatz),        LOOP(grey),           LOOP(yuv_to_rgb),     LOOP(lattice_gas),
      LOOP(kepler),    LOOP(nearest_sphere), LOOP(tridiagonal),    LOOP(filter),         LOOP(common_divisor)};
  if (loops.contains(kernel))
    loops.at(kernel)(range, arguments);
  return loops.contains(kernel);
}

void run_empty_openmp_loop(long items) {
#pragma omp parallel for
  for (long i = 0; i < items; ++i)
    asm volatile("");
}
