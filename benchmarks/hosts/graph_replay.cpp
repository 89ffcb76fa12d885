// 100 small dependent launches: on a CUDA stream, on a Reach queue, and as a Reach graph.
#include "step.cpp" // NOLINT(bugprone-suspicious-include): the kernel that the other benchmarks load.
#include "support/cuda_driver.hpp"
#include "support/timing.hpp"

#include <reach/reach.hpp>

#include <cstdio>

int main(int count, char** words) {
  constexpr int items = 256;
  constexpr int launches = 100;
  constexpr int repeats = 20;
  constexpr int rounds = 41;
  reach::queue q("cuda");
  reach::buffer<int> counts(q, items);

  const cuda_driver cuda;
  CUmodule code = nullptr;
  cuda_driver::check(cuModuleLoad(&code, count > 1 ? words[1] : STEP_FATBIN));
  CUfunction function = cuda_driver::function(code, "step");
  int amount = 1;
  int* address = counts.data();
  std::array<void*, 2> arguments{&amount, static_cast<void*>(&address)};
  const auto on_stream = [&] {
    for (int launch = 0; launch < launches; ++launch)
      cuda_driver::check(cuLaunchKernel(function, 1, 1, 1, items, 1, 1, 0, cuda.stream, arguments.data(), nullptr));
  };
  const auto on_queue = [&] {
    for (int launch = 0; launch < launches; ++launch)
      q.launch<step>(items, 1, counts.data());
  };
  const reach::graph recorded = q.record_graph(on_queue);

  std::printf("%s\n", q.device().name().c_str());
  int expected = 0;
  for (const int batch : {1, repeats}) {
    const auto timed = [&](auto submit, auto wait) {
      return [&expected, batch, submit, wait] {
        for (int each = 0; each < batch; ++each)
          submit();
        wait();
        expected += batch * launches;
      };
    };
    const auto wait = [&] { q.wait(); };
    const std::vector<double> seconds =
        timing::compare({timed(on_stream, [&] { cuda_driver::check(cuStreamSynchronize(cuda.stream)); }),
                         timed(on_queue, wait), timed([&] { q.replay(recorded); }, wait)},
                        rounds);
    std::printf("waiting after %2d: CUDA stream %6.1f us, Reach queue %6.1f us, Reach graph %6.1f us, %.2f x\n", batch,
                seconds[0] / batch * 1e6, seconds[1] / batch * 1e6, seconds[2] / batch * 1e6, seconds[0] / seconds[2]);
  }
  if (q.read(counts) != std::vector(items, expected)) {
    std::puts("wrong result");
    return 1;
  }
}
