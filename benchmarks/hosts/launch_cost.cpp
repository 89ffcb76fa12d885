// What one small launch costs from C++, C and Fortran, on the default device.
#include "launchers.h"
#include "step.cpp" // NOLINT(bugprone-suspicious-include): the same kernel, embedded.
#include "support/timing.hpp"

#include <reach/reach.hpp>

#include <cstdio>

int main(int count, char** words) {
  constexpr int items = 256;
  constexpr int launches = 2000;
  reach::queue q;
  const reach::module kernels = reach::module::load(q.device(), count > 1 ? words[1] : STEP_MODULE);
  const reach::kernel loaded = kernels.kernel("step");
  reach::buffer<int> counts(q, items);
  int expected = 0;

  const auto from_cpp = [&](auto launch) {
    return [&, launch] {
      for (int each = 0; each < launches; ++each)
        launch();
      q.wait();
      expected += launches;
    };
  };
  const auto from = [&](auto* launcher) {
    return [&, launcher] {
      if (launcher(q.handle(), loaded.handle(), items, counts.data(), launches) != 0)
        throw std::runtime_error(reach_last_error());
      expected += launches;
    };
  };
  const std::array names{"C++, by name", "C++, embedded", "C", "Fortran"};
  const std::vector<double> seconds = timing::compare({from_cpp([&] { q.launch(loaded, items, 1, counts.data()); }),
                                                       from_cpp([&] { q.launch<step>(items, 1, counts.data()); }),
                                                       from(launch_from_c), from(launch_from_fortran)},
                                                      41);
  if (q.read(counts) != std::vector(items, expected)) {
    std::puts("wrong result");
    return 1;
  }
  std::printf("%s, %s\n", q.device().id().c_str(), q.device().name().c_str());
  for (std::size_t index = 0; index < names.size(); ++index)
    std::printf("%-14s %7.3f us %6.2f x\n", names[index], seconds[index] / launches * 1e6, seconds[index] / seconds[0]);
}
