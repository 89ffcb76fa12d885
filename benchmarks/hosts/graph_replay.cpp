// 100 small dependent launches: one by one and as a graph, through CUDA's driver and through Reach.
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

  CUgraph captured = nullptr;
  CUgraphExec direct = nullptr;
  cuda_driver::check(cuStreamBeginCapture(cuda.stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  on_stream();
  cuda_driver::check(cuStreamEndCapture(cuda.stream, &captured));
  cuda_driver::check(cuGraphInstantiate(&direct, captured, 0));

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
    const auto synchronize = [&] { cuda_driver::check(cuStreamSynchronize(cuda.stream)); };
    const std::array names{"CUDA stream", "CUDA graph", "Reach queue", "Reach graph"};
    const std::vector<double> seconds =
        timing::compare({timed(on_stream, synchronize),
                         timed([&] { cuda_driver::check(cuGraphLaunch(direct, cuda.stream)); }, synchronize),
                         timed(on_queue, wait), timed([&] { q.replay(recorded); }, wait)},
                        rounds);
    for (std::size_t index = 0; index < names.size(); ++index)
      std::printf("%s, waiting after %2d: %6.1f us, %.2f x\n", names[index], batch, seconds[index] / batch * 1e6,
                  seconds[0] / seconds[index]);
  }
  if (q.read(counts) != std::vector(items, expected)) {
    std::puts("wrong result");
    return 1;
  }
}
