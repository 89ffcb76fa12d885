// Intel's OpenCL runtime for CPUs, called directly.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

class intel_opencl {
public:
  intel_opencl() {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), &count);
    for (cl_uint index = 0; index < count && device == nullptr; ++index) {
      std::array<char, 256> vendor{};
      clGetPlatformInfo(platforms[index], CL_PLATFORM_VENDOR, vendor.size(), vendor.data(), nullptr);
      if (std::string(vendor.data()).starts_with("Intel"))
        clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    }
    if (device == nullptr)
      throw std::runtime_error("Intel's OpenCL runtime is missing; benchmarks/run installs it");
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  }

  static void check(cl_int code) {
    if (code != CL_SUCCESS)
      throw std::runtime_error("OpenCL error " + std::to_string(code));
  }

  [[nodiscard]] cl_program build(const std::string& source) const {
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    return program;
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};
