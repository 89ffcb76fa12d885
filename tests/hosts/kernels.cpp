// The module that the tests of Python and Fortran load.
#include <reach/kernel.hpp>

#include <complex>
#include <cstdint>
#include <stdexcept>
#include <string_view>

[[reach::kernel]] void saxpy(float a, const float* x, float* y) { y[reach::global_id()] += a * x[reach::global_id()]; }

[[reach::kernel]] void number_cells(double* cells) {
  const std::size_t x = reach::global_id(0);
  const std::size_t y = reach::global_id(1);
  cells[(y * reach::global_size(0)) + x] = static_cast<double>((100 * reach::local_size(0)) + (10 * y) + x);
}

struct interval {
  double low;
  double high;
};

[[reach::kernel]] void scalars(std::int8_t a, std::uint32_t b, std::int64_t c, double d, bool e, interval f,
                               double* out) {
  int at = 0;
  for (const double each : {1.0 * a, 1.0 * b, static_cast<double>(c), d, e ? 1.0 : 0.0, f.low, f.high})
    out[at++] = each;
}

[[reach::kernel]] void turn(std::complex<float> by, std::complex<double>* values) {
  values[reach::global_id()] *= std::complex<double>(by);
}

/// With `second` one element after `first`, it shows whether they still overlap.
[[reach::kernel]] void write_then_read(int* first, int* second) {
  first[1] = 7;
  second[1] = second[0] + 1;
}

/// Slow enough that work which is not ordered after it goes first.
[[reach::kernel]] void add_slowly(int rounds, float* values) {
  std::uint32_t state = 1;
  for (int round = 0; round < rounds; ++round)
    state = (state * state) + 2;
  values[reach::global_id()] += static_cast<float>(state % 2);
}

[[reach::kernel]] void fail_at(int item) {
  if (static_cast<int>(reach::global_id()) == item)
    throw std::out_of_range("too far");
}

[[reach::host]] double mean(const double* values, int count) {
  if (count <= 0)
    throw std::invalid_argument("no values");
  double sum = 0;
  for (int index = 0; index < count; ++index)
    sum += values[index];
  return sum / count;
}

[[reach::host]] std::size_t length(const char* text) { return std::string_view(text).size(); }
[[reach::host]] bool is_odd(std::int64_t number) { return number % 2 != 0; }
