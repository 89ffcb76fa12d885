#include "peer.hpp"
#include "support/intel_opencl.hpp"

#include <functional>

const char* const peer::name = "Intel OpenCL";
const char* const peer::device = "host";

std::function<void(int)> peer::open() {
  constexpr std::size_t items = 1024;
  const intel_opencl runtime;
  cl_mem array = clCreateBuffer(runtime.context, CL_MEM_READ_WRITE, items * sizeof(float), nullptr, nullptr);
  return [=](int constant) {
    cl_program program = runtime.build(
        "__kernel void saxpy(__global const float* x, __global float* y) { size_t i = get_global_id(0); y[i] += " +
        std::to_string(constant) + " * x[i]; }");
    cl_kernel kernel = clCreateKernel(program, "saxpy", nullptr);
    for (const cl_uint index : {0U, 1U})
      clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&array));
    const std::size_t range = items;
    intel_opencl::check(
        clEnqueueNDRangeKernel(runtime.queue, kernel, 1, nullptr, &range, nullptr, 0, nullptr, nullptr));
    clFinish(runtime.queue);
  };
}
