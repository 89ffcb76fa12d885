// gpu_kernels [FILTER]: plain kernels on an NVIDIA GPU, against the same sources under nvcc -O3. Times are in ms.
#include "bench.hpp"
#include "support/cuda_driver.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

namespace {

peer nvcc(const cuda_driver& driver, CUmodule code) {
  return {"nvcc",
          [&driver, code](const std::string& name, const reach_grid& range, const std::vector<passed>& arguments) {
            std::vector<void*> values(arguments.size());
            std::ranges::transform(arguments, values.begin(), &passed::value);
            std::array<unsigned, 3> block = range.items[1] > 1 ? std::array{32U, 8U, 1U} : std::array{256U, 1U, 1U};
            if (range.group[0] != 0)
              std::ranges::copy(range.group, block.begin());
            return prepared{[=, &driver, kernel = cuda_driver::function(code, name.c_str())]() mutable {
              const auto blocks = [&](unsigned d) {
                return static_cast<unsigned>((range.items[d] + block[d] - 1) / block[d]);
              };
              cuda_driver::check(cuLaunchKernel(kernel, blocks(0), blocks(1), blocks(2), block[0], block[1], block[2],
                                                0, driver.stream, values.data(), nullptr));
              cuda_driver::check(cuStreamSynchronize(driver.stream));
            }};
          }};
}

using floats = input<float>;
using bytes = input<unsigned char>;

void run_plain(bench& b) {
  b.heading("One item for each output");
  constexpr long count = 1L << 28U, width = 16512, height = 16000, area = width * height;
  b.run<float>("triad, 256 M", NAMED(triad), count, count, floats{count}, floats{count}, 3.0F, count);
  b.run<unsigned char>("u8 saturating add, 1 G", NAMED(saturating_add), 4 * count, 4 * count, bytes{4 * count},
                       bytes{4 * count}, 4 * count);
  b.run<float>("transpose, 16000 x 16512", NAMED(transpose), reach::grid{{width, height}}, area, floats{area}, width,
               height);
  constexpr long pixels = 255L * 257, tensor = 61L * 67 * pixels;
  b.run<float>("NCHW to NHWC", NAMED(permute), tensor, tensor, floats{tensor}, 61L, pixels, 67L, 67 * pixels, 1L,
               pixels);
  b.run<float>("3 * cos(x[::2, :]) + b", NAMED(strided_cosine), area, area, floats{2 * area}, floats{width}, width,
               height);
  b.run<float>("row sums, 11 M x 24", NAMED(row_sums), 11000000, 11000000, floats{24 * 11000000}, 24L, 11000000L);
  b.run<float>("column sums, 16000 x 16512", NAMED(column_sums), width, width, floats{area}, width, height);
  b.run<float>("7-point stencil, 640^3", NAMED(stencil), reach::grid{{640, 640, 640}}, 640UL * 640 * 640,
               floats{640UL * 640 * 640}, 640L);
  b.run<float>("7 x 7 convolution", NAMED(convolve), reach::grid{{16384L, height}}, 16384 * height,
               floats{16384 * height}, floats{49}, 3L, 16384L, height);
  for (const long n : {4L, 6L}) {
    const long batches = 128000000 / (n * n);
    const auto cells = static_cast<std::size_t>(batches * n * n);
    b.run<float>("batched matmul, n = " + std::to_string(n), NAMED(batched_matmul), cells, cells, floats{cells},
                 floats{cells}, n, batches);
  }
  b.summary();
}

void run_others(bench& b) {
  b.heading("Other kernels");
  constexpr std::size_t count = 1U << 26U;
  b.run<float>("tiled matmul, 4096", NAMED(matmul), {{4096, 4096}, {16, 16}}, count / 4, floats{count / 4},
               floats{count / 4}, 4096L);
  b.run<float>("tree reduction, 64 M", NAMED(reduce), {count, 256}, count / 256, floats{count});
  b.run<float>("Black-Scholes, 64 M", NAMED(black_scholes), count, count, floats{count}, floats{count}, floats{count},
               0.02F, 0.3F, 1L * count);
  b.run<int>("Mandelbrot, 8192^2", NAMED(mandelbrot), reach::grid{{8192, 8192}}, count, 256, 8192L, 8192L);
  b.run<float>("n-body, 65536", NAMED(nbody), 65536, 3 * 65536, floats{4 * 65536}, 65536L);
  b.summary();
}

/// The time to queue a launch, in bursts too short to fill the driver's queue.
void time_launches(const cuda_driver& driver, CUmodule code) {
  constexpr int launches = 200;
  reach::queue q("cuda");
  reach::buffer<float> x(q, 4096), y(q, 4096);
  const auto burst = [](auto launch, auto wait) {
    return [=] {
      for (int count = 0; count < launches; ++count)
        launch();
      wait();
    };
  };
  const auto with_reach = [&](auto items) {
    return burst([&, items] { q.launch<kernels::triad>(256, y.data(), x.data(), x.data(), 3.0F, items); },
                 [&] { q.wait(); });
  };
  float* out = y.data();
  float* in = x.data();
  float factor = 3;
  long items = 256;
  void* arguments[] = {&out, &in, &in, &factor, &items};
  CUfunction kernel = cuda_driver::function(code, "triad");
  const auto raw = burst([&] { cuLaunchKernel(kernel, 1, 1, 1, 256, 1, 1, 0, driver.stream, arguments, nullptr); },
                         [&] { cuStreamSynchronize(driver.stream); });
  const auto seconds = timing::compare({with_reach(items), raw, with_reach(reach::specialize(items))}, 101);
  std::printf("\nlaunch: %.2f us, %.2f times cuLaunchKernel; specialised, %.2f times that\n",
              1e6 * seconds[0] / launches, seconds[0] / seconds[1], seconds[2] / seconds[0]);
}

} // namespace

int main(int count, char** words) {
  const cuda_driver driver;
  CUmodule code = nullptr;
  cuda_driver::check(
      cuModuleLoad(&code, (std::filesystem::canonical("/proc/self/exe").parent_path() / "kernels.fatbin").c_str()));
  bench b(reach::device("cuda"), {nvcc(driver, code)}, std::nullopt, count > 1 ? words[1] : "");
  run_plain(b);
  run_others(b);
  time_launches(driver, code);
  return b.all_agree() ? 0 : 1;
}
