// What indexing through a view costs in a kernel, against the same kernel on raw pointers.
#include "support/warm_up.hpp"

#include <reach/reach.hpp>

int main() {
  namespace nd = reach::nd;
  using std::size_t;
  reach::queue q;
  std::printf("%s: time with views over time with pointers\n", q.device().name().c_str());
  for (const size_t n : {256, 4096}) {
    reach::buffer<float> first(q, n * n), second(q, n * n), result(q, n * n);
    const float *a = first.data(), *b = second.data();
    float* c = result.data();
    const auto x = nd::view(a, n, n), y = nd::view(b, n, n);
    const auto z = nd::view(c, n, n);
    const auto race = [&](const char* name, size_t side, auto with_views, auto with_pointers) {
      const auto timed = [&](auto kernel) {
        return [&q, kernel, side, n] {
          for (size_t turn = 0; turn != (size_t{1} << 24U) / (n * n); ++turn)
            q.parallel_for(reach::grid{{side, side}}, kernel);
          q.wait();
        };
      };
      warm_up(timed(with_views));
      warm_up(timed(with_pointers));
      const auto seconds = timing::compare({timed(with_views), timed(with_pointers)}, 31);
      std::printf("%-12s %4zu x %-4zu %.2f\n", name, n, n, seconds[0] / seconds[1]);
    };
    race(
        "indexing", n, [=](size_t j, size_t i) { z(i, j) = x(i, j) + (3 * y(i, j)); },
        [=](size_t j, size_t i) { c[(i * n) + j] = a[(i * n) + j] + (3 * b[(i * n) + j]); });
    race(
        "expression", n, [z, e = x + (3 * y)](size_t j, size_t i) { z(i, j) = e(i, j); },
        [=](size_t j, size_t i) { c[(i * n) + j] = a[(i * n) + j] + (3 * b[(i * n) + j]); });
    race(
        "transposed", n, [z, t = nd::transposed(x)](size_t j, size_t i) { z(i, j) = t(i, j); },
        [=](size_t j, size_t i) { c[(i * n) + j] = a[(j * n) + i]; });
    race(
        "windows", n - 2,
        [z, w = nd::windows(x, 3, 3)](size_t j, size_t i) { z(i, j) = w(i, j)(0, 1) + w(i, j)(2, 1) + w(i, j)(1, 2); },
        [=](size_t j, size_t i) {
          c[(i * n) + j] = a[(i * n) + j + 1] + a[((i + 2) * n) + j + 1] + a[((i + 1) * n) + j + 2];
        });
  }
}
