// Compiles kernels while it runs: a template by name, a host function that sizes a work array, and a user's formula.
#include <reach/reach.hpp>

#include <cstdio>

constexpr const char* source = R"(
  [[reach::host]] std::size_t partial_sums(std::size_t count) { return (count + CHUNK - 1) / CHUNK; }

  template <class T>
  [[reach::kernel]] void sum_chunks(const T* values, std::size_t count, T* sums) {
    const std::size_t first = reach::global_id() * CHUNK;
    T sum = 0;
    for (std::size_t i = first; i < first + CHUNK && i < count; ++i)
      sum += values[i];
    sums[reach::global_id()] = sum;
  }
)";

/// It is compiled with the program; its integrand is not.
[[reach::kernel]] void sample(reach::function<double(double)> integrand, double* values) {
  const auto count = static_cast<double>(reach::global_size());
  values[reach::global_id()] = integrand((static_cast<double>(reach::global_id()) + 0.5) / count) / count;
}

int main(int count, char** words) try {
  const char* formula = count > 1 ? words[1] : "4 / (1 + x * x)";
  reach::queue q(reach::device("{modes: {host: {threads: 2}}}"));
  reach::buffer<double> values(q, 100000);
  q.launch<sample>(values.size(), reach::function<double(double)>(formula), values.data());

  const auto m = reach::module::compile(q.device(), source, reach::compile_options().define("CHUNK", 1000));
  reach::buffer<double> sums(q, m.host_function<std::size_t(std::size_t)>("partial_sums")(values.size()));
  q.launch(m.kernel("sum_chunks<double>"), sums.size(), values.data(), values.size(), sums.data());

  double integral = 0;
  for (const double each : q.read(sums))
    integral += each;
  std::printf("the integral of %s from 0 to 1 is %.6f\n", formula, integral);
} catch (const reach::error& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
