// The part of the CUDA driver API that Reach uses. tests/runtime checks it against cuda.h.
#pragma once

#include "drivers/module_api/backend.hpp"

// clang-format off
#define REACH_CUDA_SYMBOLS(X) \
  X(initialise, cuInit, int(unsigned)) \
  X(error_name, cuGetErrorName, int(int, const char**)) \
  X(device_count, cuDeviceGetCount, int(int*)) \
  X(device_get, cuDeviceGet, int(int*, int)) \
  X(device_name, cuDeviceGetName, int(char*, int, int)) \
  X(device_memory, cuDeviceTotalMem_v2, int(std::size_t*, int)) \
  X(device_attribute, cuDeviceGetAttribute, int(int*, int, int)) \
  X(context_retain, cuDevicePrimaryCtxRetain, int(void**, int)) \
  X(context_get, cuCtxGetCurrent, int(void**)) \
  X(context_set, cuCtxSetCurrent, int(void*)) \
  X(context_device, cuCtxGetDevice, int(int*)) \
  X(synchronize, cuCtxSynchronize, int()) \
  X(stream_context, cuStreamGetCtx, int(void*, void**)) \
  X(allocate, cuMemAlloc_v2, int(void**, std::size_t)) \
  X(allocate_pinned, cuMemHostAlloc, int(void**, std::size_t, unsigned)) \
  X(allocate_unified, cuMemAllocManaged, int(void**, std::size_t, unsigned)) \
  X(free, cuMemFree_v2, int(void*)) \
  X(free_pinned, cuMemFreeHost, int(void*)) \
  X(pointer_attribute, cuPointerGetAttribute, int(void*, int, const void*)) \
  X(copy, cuMemcpyAsync, int(void*, const void*, std::size_t, void*)) \
  X(fill8, cuMemsetD8Async, int(void*, std::uint8_t, std::size_t, void*)) \
  X(fill16, cuMemsetD16Async, int(void*, std::uint16_t, std::size_t, void*)) \
  X(fill32, cuMemsetD32Async, int(void*, std::uint32_t, std::size_t, void*)) \
  X(stream_create, cuStreamCreate, int(void**, unsigned)) \
  X(stream_destroy, cuStreamDestroy_v2, int(void*)) \
  X(stream_synchronize, cuStreamSynchronize, int(void*)) \
  X(stream_wait, cuStreamWaitEvent, int(void*, void*, unsigned)) \
  X(stream_call, cuLaunchHostFunc, int(void*, void (*)(void*), void*)) \
  X(event_create, cuEventCreate, int(void**, unsigned)) \
  X(event_destroy, cuEventDestroy_v2, int(void*)) \
  X(event_record, cuEventRecord, int(void*, void*)) \
  X(event_query, cuEventQuery, int(void*)) \
  X(event_synchronize, cuEventSynchronize, int(void*)) \
  X(event_elapsed, cuEventElapsedTime, int(float*, void*, void*)) \
  X(module_load, cuModuleLoadData, int(void**, const void*)) \
  X(module_unload, cuModuleUnload, int(void*)) \
  X(module_function, cuModuleGetFunction, int(void**, void*, const char*)) \
  X(function_attribute, cuFuncGetAttribute, int(int*, int, void*)) \
  X(function_set_attribute, cuFuncSetAttribute, int(void*, int, int)) \
  X(launch, cuLaunchKernel, int(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**))

#define REACH_CUDA_GRAPH_SYMBOLS(X) \
  X(capture_begin, cuStreamBeginCapture_v2, int(void*, int)) \
  X(capture_end, cuStreamEndCapture, int(void*, void**)) \
  X(graph_instantiate, cuGraphInstantiateWithFlags, int(void**, void*, unsigned long long)) \
  X(graph_launch, cuGraphLaunch, int(void*, void*)) \
  X(graph_destroy, cuGraphDestroy, int(void*)) \
  X(executable_destroy, cuGraphExecDestroy, int(void*))

#define REACH_CUDA_CONSTANTS(X) \
  X(capture_relaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
  X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(not_ready, CUDA_ERROR_NOT_READY, 600) \
  X(stream_non_blocking, CU_STREAM_NON_BLOCKING, 1U) \
  X(pinned_flags, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP, 3U) \
  X(attach_global, CU_MEM_ATTACH_GLOBAL, 1U) \
  X(pointer_device_address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3) \
  X(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
  X(memory_type_device, CU_MEMORYTYPE_DEVICE, 2U) \
  X(function_max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(function_static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
  X(function_max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X(max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
  X(max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
  X(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(max_shared_opt_in, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(launch_end, CU_LAUNCH_PARAM_END_AS_INT, 0) \
  X(launch_buffer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1) \
  X(launch_buffer_size, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)
// clang-format on

namespace reach::drivers::cuda {

struct symbols {
  REACH_CUDA_SYMBOLS(REACH_DECLARE_SYMBOL)
  REACH_CUDA_GRAPH_SYMBOLS(REACH_DECLARE_SYMBOL)
  bool has_graphs = false;

  symbols() {
    const os::shared_library library{"libcuda.so.1"};
    REACH_CUDA_SYMBOLS(REACH_BIND_SYMBOL)
    has_graphs = module_api::bind_if_present([&] { REACH_CUDA_GRAPH_SYMBOLS(REACH_BIND_SYMBOL) });
  }
};

struct constants {
  REACH_CUDA_CONSTANTS(REACH_DEFINE_CONSTANT)
};

} // namespace reach::drivers::cuda
