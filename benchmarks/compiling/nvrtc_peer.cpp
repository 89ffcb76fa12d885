#include "peer.hpp"
#include "support/cuda_driver.hpp"

#include <nvrtc.h>

#include <functional>

const char* const peer::name = "NVRTC";
const char* const peer::device = "cuda";

std::function<void(int)> peer::open() {
  const cuda_driver driver;
  CUdeviceptr array = 0;
  cuda_driver::check(cuMemAlloc(&array, 1024 * sizeof(float)));
  return [=](int constant) mutable {
    const std::string source =
        R"(extern "C" __global__ void saxpy(const float* x, float* y) { size_t i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += )" +
        std::to_string(constant) + " * x[i]; }";
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.c_str(), "saxpy.cu", 0, nullptr, nullptr);
    std::size_t size = 0;
    if (nvrtcCompileProgram(program, 0, nullptr) != NVRTC_SUCCESS || nvrtcGetPTXSize(program, &size) != NVRTC_SUCCESS)
      throw std::runtime_error("NVRTC failed");
    std::string ptx(size, '\0');
    nvrtcGetPTX(program, ptx.data());
    CUmodule code = nullptr;
    cuda_driver::check(cuModuleLoadData(&code, ptx.data()));
    void* arguments[] = {&array, &array};
    cuda_driver::check(
        cuLaunchKernel(cuda_driver::function(code, "saxpy"), 4, 1, 1, 256, 1, 1, 0, driver.stream, arguments, nullptr));
    cuda_driver::check(cuStreamSynchronize(driver.stream));
  };
}
