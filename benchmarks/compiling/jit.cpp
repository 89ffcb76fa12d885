// Times source to finished launch, each sample in a new process with its device already open. Times are in ms.
#include "peer.hpp"
#include "support/timing.hpp"

#include <reach/reach.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <random>

namespace {

constexpr int samples = 7;

/// For the first kernel and for each further one: all of the time, and the part before the driver gets the code.
using sample = std::array<double, 4>;

sample in_new_process(const std::function<sample()>& measure) {
  std::array<int, 2> ends{};
  sample result{};
  std::fflush(stdout);
  if (pipe(ends.data()) == 0 && fork() == 0) {
    result = measure();
    _exit(write(ends[1], &result, sizeof result) > 0 ? 0 : 1);
  }
  close(ends[1]);
  if (read(ends[0], &result, sizeof result) != sizeof result)
    throw std::runtime_error("a sample failed");
  close(ends[0]);
  wait(nullptr);
  return result;
}

sample first_and_further(int constant, const std::function<double(int)>& run) {
  std::vector<double> totals, parts;
  for (int offset = 0; offset < 6; ++offset)
    totals.push_back(timing::seconds_of([&] { parts.push_back(run(constant + offset)); }));
  return {totals[0], parts[0], timing::median({totals.begin() + 1, totals.end()}),
          timing::median({parts.begin() + 1, parts.end()})};
}

sample with_reach(int constant) {
  reach::queue q(peer::device);
  reach::buffer<float> x(q, std::vector(1024, 1.0F)), y(q, 1024);
  const sample result = first_and_further(constant, [&](int each) {
    reach::kernel saxpy;
    const double compiling = timing::seconds_of([&] {
      const char* source = "[[reach::kernel]] void saxpy(const float* x, float* y) { std::size_t i = "
                           "reach::global_id(); y[i] += A * x[i]; }";
      saxpy = reach::module::compile(q.device(), source, reach::compile_options().define("A", each)).kernel("saxpy");
    });
    q.launch(saxpy, 1024, x.data(), y.data());
    q.wait();
    return compiling;
  });
  if (q.read(y).back() != static_cast<float>((6 * constant) + 15))
    throw std::runtime_error("the result is wrong");
  return result;
}

sample with_peer(int constant) {
  return first_and_further(constant, [run = peer::open()](int each) {
    run(each);
    return 0.0;
  });
}

void time_host_function() {
  constexpr int calls = 10000000;
  const auto next = reach::module::compile(reach::device("host"), "[[reach::host]] long next(long x) { return x + 1; }")
                        .host_function<long(long)>("next");
  long (*volatile pointer)(long) = [](long x) { return x + 1; };
  const auto counting = [](const auto& step) {
    return [&step] {
      for (long count = 0; count < calls;)
        count = step(count);
    };
  };
  const auto seconds = timing::compare({counting(next), counting(pointer)});
  std::printf("host function call: %.2f ns; function pointer: %.2f ns\n", 1e9 * seconds[0] / calls,
              1e9 * seconds[1] / calls);
}

} // namespace

int main() {
  std::string cache = std::filesystem::temp_directory_path() / "reach-benchmark-XXXXXX";
  setenv("REACH_CACHE_DIR", mkdtemp(cache.data()), 1);
  std::array<std::vector<sample>, 3> all;
  std::random_device unseen; // No driver's own cache may have met these kernels.
  for (int round = 0; round < samples; ++round) {
    const auto constant = static_cast<int>(unseen() % 2000000) + 2;
    all[0].push_back(in_new_process([&] { return with_reach(constant); }));
    all[1].push_back(in_new_process([&] { return with_peer(constant); }));
    all[2].push_back(in_new_process([&] { return with_reach(constant); }));
  }
  const auto median = [&](unsigned who, unsigned what) {
    std::vector<double> values(samples);
    std::ranges::transform(all[who], values.begin(), [&](const sample& each) { return 1000 * each[what]; });
    return timing::median(values);
  };
  std::printf("%-16s%8s%16s%14s%8s\n", "", "Reach", "before driver", peer::name, "ratio");
  for (const unsigned what : {0U, 2U})
    std::printf("%-16s%8.1f%16.1f%14.1f%8.2f\n", what == 0 ? "first kernel" : "each further", median(0, what),
                median(0, what + 1), median(1, what), median(1, what) / median(0, what));
  std::printf("%-16s%8.2f%16.2f\n", "cache hit", median(2, 0), median(2, 1));
  time_host_function();
  std::filesystem::remove_all(cache);
}
