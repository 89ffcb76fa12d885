// The part of OpenCL that Reach uses, from the ICD loader.
#pragma once

#include "core/error.hpp"
#include "core/os.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

// clang-format off
#define REACH_OPENCL_SYMBOLS(X) \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetExtensionFunctionAddressForPlatform) \
  X(clCreateContext) X(clCreateCommandQueueWithProperties) X(clReleaseCommandQueue) X(clFinish) X(clFlush) \
  X(clCreateProgramWithIL) X(clBuildProgram) X(clGetProgramBuildInfo) X(clReleaseProgram) \
  X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) X(clSetKernelExecInfo) X(clGetKernelWorkGroupInfo) \
  X(clEnqueueNDRangeKernel) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
  X(clCreateUserEvent) X(clSetUserEventStatus) X(clSetEventCallback) X(clWaitForEvents) X(clGetEventInfo) \
  X(clGetEventProfilingInfo) X(clReleaseEvent) \
  X(clGetContextInfo) X(clRetainContext) X(clGetCommandQueueInfo) X(clRetainCommandQueue)

// Unified shared memory is what lets a kernel follow the pointers inside a struct.
#define REACH_OPENCL_EXTENSION_SYMBOLS(X) \
  X(clDeviceMemAllocINTEL) X(clHostMemAllocINTEL) X(clSharedMemAllocINTEL) X(clMemBlockingFreeINTEL) \
  X(clGetMemAllocInfoINTEL) X(clEnqueueMemcpyINTEL) X(clEnqueueMemFillINTEL)
// clang-format on

#define REACH_OPENCL_DECLARE(name) decltype(::name)* name = nullptr;
/// Calls a function of a table that returns a status.
#define REACH_OPENCL_CALL(table, name, ...) ::reach::drivers::opencl::check(#name, (table).name(__VA_ARGS__))
/// Calls one that returns an object, and its status through a last parameter.
#define REACH_OPENCL_CREATE(table, name, ...) ::reach::drivers::opencl::create(#name, (table).name, __VA_ARGS__)

namespace reach::drivers::opencl {

inline void check(const char* function, cl_int code) {
  if (code != CL_SUCCESS)
    core::fail(function, " failed with OpenCL error ", code);
}

template <class Function, class... Arguments>
auto create(const char* name, Function* function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  auto* object = function(arguments..., &code);
  check(name, code);
  return object;
}

struct symbols {
  REACH_OPENCL_SYMBOLS(REACH_OPENCL_DECLARE)

  symbols() {
    const os::shared_library library{"libOpenCL.so.1"};
#define REACH_OPENCL_BIND(name) library.bind(name, #name);
    REACH_OPENCL_SYMBOLS(REACH_OPENCL_BIND)
  }
};

/// With the extension functions of one platform.
struct platform_symbols : symbols {
  REACH_OPENCL_EXTENSION_SYMBOLS(REACH_OPENCL_DECLARE)

  platform_symbols(const symbols& loader, cl_platform_id platform) : symbols(loader) {
    const auto bind = [&]<class Function>(Function*& function, const char* name) {
      function = reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
      if (function == nullptr)
        core::fail("it lacks ", name);
    };
#define REACH_OPENCL_BIND_EXTENSION(name) bind(name, #name);
    REACH_OPENCL_EXTENSION_SYMBOLS(REACH_OPENCL_BIND_EXTENSION)
  }
};

} // namespace reach::drivers::opencl
