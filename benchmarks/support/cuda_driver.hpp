// The CUDA driver API, called directly, in the context that Reach uses too.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

struct cuda_driver {
  cuda_driver() {
    CUcontext context = nullptr;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  }

  static void check(CUresult code) {
    if (code != CUDA_SUCCESS)
      throw std::runtime_error("CUDA error " + std::to_string(code));
  }

  static CUfunction function(CUmodule code, const char* name) {
    CUfunction found = nullptr;
    check(cuModuleGetFunction(&found, code, name));
    return found;
  }

  CUstream stream = nullptr;
};
