// host_kernels [FILTER]: plain kernels on the host, against Intel's OpenCL runtime and clang's OpenMP. Times are in ms.
#include "bench.hpp"
#include "openmp.hpp"
#include "support/intel_opencl.hpp"

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

namespace {

peer intel() {
  const intel_opencl runtime;
  std::stringstream source;
  source << std::ifstream(KERNEL_FOLDER "/dialect.h").rdbuf() << std::ifstream(KERNEL_FOLDER "/kernels.cl").rdbuf();
  return {
      "Intel", [runtime, program = runtime.build(source.str())](const std::string& name, const reach_grid& range,
                                                                std::vector<passed> arguments) {
        cl_kernel kernel = clCreateKernel(program, name.c_str(), nullptr);
        for (cl_uint index = 0; index < arguments.size(); ++index) {
          // The CPU runtime uses the very arrays that the others do.
          const passed& each = arguments[index];
          cl_mem array = each.array_bytes == 0 ? nullptr
                                               : clCreateBuffer(runtime.context, CL_MEM_USE_HOST_PTR, each.array_bytes,
                                                                *static_cast<void**>(each.value), nullptr);
          intel_opencl::check(
              clSetKernelArg(kernel, index, each.size, array != nullptr ? static_cast<void*>(&array) : each.value));
        }
        return prepared{[=] {
          const cl_uint dimensions = range.items[2] > 1 ? 3 : range.items[1] > 1 ? 2 : 1;
          intel_opencl::check(clEnqueueNDRangeKernel(runtime.queue, kernel, dimensions, nullptr, range.items,
                                                     range.group[0] != 0 ? range.group : nullptr, 0, nullptr, nullptr));
          clFinish(runtime.queue);
        }};
      }};
}

peer openmp() {
  return {"OpenMP", [](const std::string& name, const reach_grid& range, const std::vector<passed>& arguments) {
            std::vector<void*> values(arguments.size());
            std::ranges::transform(arguments, values.begin(), &passed::value);
            const auto run = [=] { return run_with_openmp(name, range, values.data()); };
            return run() ? std::optional(prepared{run}) : std::nullopt;
          }};
}

std::optional<reach::device> intel_spirv() {
  for (const reach::device each : reach::device::all()) {
    if (each.id().starts_with("opencl") && each.name().find("Intel(R) Corporation") != std::string::npos)
      return each;
  }
  return std::nullopt;
}

using floats = input<float>;

void run_classic(bench& b) {
  b.heading("Classic kernels, tuned on");
  constexpr std::size_t million = 1U << 20U;
  b.run<float>("triad, 32 M", NAMED(triad), 32 * million, 32 * million, floats{32 * million}, floats{32 * million},
               3.0F, 32L * million);
  b.run<float>("Black-Scholes, 4 M", NAMED(black_scholes), 4 * million, 4 * million, floats{4 * million},
               floats{4 * million}, floats{4 * million}, 0.02F, 0.3F, 4L * million);
  b.run<int>("Mandelbrot, 1024^2", NAMED(mandelbrot), reach::grid{{1024, 1024}}, million, 256, 1024L, 1024L);
  b.run<float>("n-body, 8192", NAMED(nbody), 8192, 3 * 8192, floats{4 * 8192}, 8192L);
  b.run<float>("tree reduction, 16 M", NAMED(reduce), {16 * million, 256}, 16 * million / 256, floats{16 * million});
  b.run<float>("tiled matmul, 1024", NAMED(matmul), {{1024, 1024}, {16, 16}}, million, floats{million}, floats{million},
               1024L);
  constexpr std::size_t cells = 200 * 210 * 220;
  b.run<float>("permute (1,0,2)", NAMED(permute), cells, cells, floats{cells}, 210L, 200L, 220L, 220L, 210L * 220, 1L);
  b.run<float>("permute (0,2,1)", NAMED(permute), cells, cells, floats{cells}, 200L, 220L, 210L, 210L * 220, 1L, 220L);
  b.run<float>("convolution, 2048^2, radius 3", NAMED(convolve), reach::grid{{2048, 2048}}, 4 * million,
               floats{4 * million}, floats{49}, 3L, 2048L, 2048L);
  b.summary();
}

void run_further(bench& b) {
  b.heading("Further kernels, tuned on");
  b.run<float>("7-point stencil, 300^3", NAMED(stencil), reach::grid{{300, 300, 300}}, 27000000, floats{27000000},
               300L);
  constexpr long million = 1000000;
  b.run<float>("sparse product, 1 M rows", NAMED(sparse_product), million, million, floats{12 * million},
               input<int>{12 * million}, floats{million}, million);
  b.run<int>("nearest of 40 centres, 1 M", NAMED(nearest_centre), million, million, floats{6 * million}, floats{240},
             6L, 40L, million);
  b.run<unsigned char>("game of life, 4000 x 3000", NAMED(life), reach::grid{{4000, 3000}}, 12 * million,
                       input<unsigned char>{12 * million}, 4000L, 3000L);
  b.run<float>("bilateral filter, 1920 x 1080", NAMED(bilateral), reach::grid{{1920, 1080}}, 1920 * 1080,
               floats{1920 * 1080}, 2L, 1920L, 1080L);
  b.run<int>("Collatz lengths, 1 M", NAMED(collatz), million, million, 1000);
  b.run<unsigned char>("RGB to grey, 24 M", NAMED(grey), 24 * million, 24 * million,
                       input<unsigned char>{72 * million});
  b.run<unsigned char>("YUV to RGB, 4000 x 3000", NAMED(yuv_to_rgb), reach::grid{{4000, 3000}}, 36 * million,
                       input<unsigned char>{12 * million}, input<unsigned char>{6 * million}, 4000L);
  b.run<float>("scan in groups, 8 M", NAMED(group_scan), {8 * million, 256}, 8 * million, floats{8 * million});
  b.summary();
}

void run_untuned(bench& b) {
  b.heading("Kernels not tuned on");
  constexpr long million = 1000000;

  b.run<float>("lattice Boltzmann, 1500 x 1000", NAMED(lattice_gas), reach::grid{{1500, 1000}}, 13500000,
               floats{13500000}, 1500L, 1000L);
  b.run<double>("Kepler's equation, 1 M", NAMED(kepler), million, million, input<double>{million},
                input<double>{million});
  b.run<float>("rays and 60 spheres, 1500^2", NAMED(nearest_sphere), reach::grid{{1500, 1500}}, 1500 * 1500,
               floats{240}, 60L, 1500L);
  b.run<float>("tridiagonal systems, 250 k", NAMED(tridiagonal), million / 4, 8 * million, floats{8 * million},
               floats{8 * million}, million / 4);
  b.run<short>("16-bit filter, 41 taps, 8 M", NAMED(filter), 8 * million, 8 * million, input<short>{(8 * million) + 41},
               input<short>{41}, 41L);
  b.run<int>("common divisors, 2 M", NAMED(common_divisor), 2 * million, 2 * million, input<int>{2 * million},
             input<int>{2 * million});
  b.run<float>("rows normalised in groups, 12 M", NAMED(normalise), {12000 * 128, 128}, 12 * million,
               floats{12 * million}, 1000L);
  b.summary();
}

void time_empty_launch() {
  constexpr int launches = 20000;
  reach::queue q("host");
  const long items = q.device().info().compute_units;
  const auto repeat = [](auto launch) {
    return [launch] {
      for (int count = 0; count < launches; ++count)
        launch();
    };
  };
  const auto seconds = timing::compare({repeat([&] {
                                          q.parallel_for(items, [](std::size_t /*i*/) {});
                                          q.wait();
                                        }),
                                        repeat([&] { run_empty_openmp_loop(items); })});
  std::printf("\nempty launch and wait on every thread: %.2f us, %.2f times an OpenMP loop\n",
              1e6 * seconds[0] / launches, seconds[0] / seconds[1]);
}

} // namespace

int main(int count, char** words) {
  bench b(reach::device("host"), {intel(), openmp()}, count > 1 ? std::nullopt : intel_spirv(),
          count > 1 ? words[1] : "");
  run_classic(b);
  run_further(b);
  run_untuned(b);
  time_empty_launch();
  return b.all_agree() ? 0 : 1;
}
