// Records one step of Newton's method for many square roots, and replays it until they have settled.
#include <reach/reach.hpp>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <vector>

[[reach::kernel]] void improve(double* roots, int* unsettled) {
  const std::size_t i = reach::global_id();
  const double next = (roots[i] + (static_cast<double>(i + 1) / roots[i])) / 2;
  if (std::abs(next - roots[i]) > 1e-9)
    std::atomic_ref(*unsettled).fetch_add(1);
  roots[i] = next;
}

int main() {
  reach::queue q;
  reach::buffer<double> roots(q, std::vector(900, 1.0));
  reach::buffer<int> unsettled(q, 1, reach::memory::pinned); // The host can read it after a wait.

  const reach::graph step = q.record_graph([&] {
    reach::buffer<int> count(q, 1); // The graph keeps it, and each replay zeroes it.
    q.launch<improve>(roots.size(), roots.data(), count.data());
    q.copy(unsettled, count);
  });

  int steps = 0;
  do {
    q.replay(step);
    q.wait();
    ++steps;
  } while (*unsettled.data() != 0);
  std::printf("the root of 900 is %g after %d steps\n", q.read(roots).back(), steps);
}
