// The part of HIP that Reach uses. tests/runtime checks it against HIP's headers.
#pragma once

#include "drivers/module_api/backend.hpp"

namespace reach::drivers::hip {

/// The start of what hipGetDeviceProperties fills in. HIP 6 gave its new layout a new symbol, and this one keeps that
/// of HIP 5.
struct device_record {
  char name[256];
  std::size_t memory_bytes;
  std::size_t local_bytes;
  int registers;
  int wave_size;
  int max_group_items;
  int max_group_size[3];
  int max_groups[3];
  int clocks_and_bus[3];
  std::size_t constant_bytes;
  int version[2];
  int compute_units;
  int skipped[14];
  char architecture[256];
  char rest[2048];
};

/// What hipPointerGetAttributes fills in.
struct pointer_record {
  int memory_type;
  int device;
  void* device_address;
  void* host_address;
  int is_managed;
  unsigned flags;
};

using stream_callback = void (*)(void*, int, void*);

// clang-format off
#define REACH_HIP_SYMBOLS(X) \
  X(initialise, hipInit, int(unsigned)) \
  X(error_name, hipGetErrorName, const char*(int)) \
  X(device_count, hipGetDeviceCount, int(int*)) \
  X(device_properties, hipGetDeviceProperties, int(::reach::drivers::hip::device_record*, int)) \
  X(device_get, hipGetDevice, int(int*)) \
  X(device_set, hipSetDevice, int(int)) \
  X(synchronize, hipDeviceSynchronize, int()) \
  X(version, hipRuntimeGetVersion, int(int*)) \
  X(allocate, hipMalloc, int(void**, std::size_t)) \
  X(allocate_pinned, hipHostMalloc, int(void**, std::size_t, unsigned)) \
  X(allocate_unified, hipMallocManaged, int(void**, std::size_t, unsigned)) \
  X(free, hipFree, int(void*)) \
  X(free_pinned, hipHostFree, int(void*)) \
  X(pointer_attributes, hipPointerGetAttributes, int(::reach::drivers::hip::pointer_record*, const void*)) \
  X(copy, hipMemcpyAsync, int(void*, const void*, std::size_t, int, void*)) \
  X(fill8, hipMemsetD8Async, int(void*, std::uint8_t, std::size_t, void*)) \
  X(fill16, hipMemsetD16Async, int(void*, std::uint16_t, std::size_t, void*)) \
  X(fill32, hipMemsetD32Async, int(void*, std::uint32_t, std::size_t, void*)) \
  X(stream_create, hipStreamCreateWithFlags, int(void**, unsigned)) \
  X(stream_destroy, hipStreamDestroy, int(void*)) \
  X(stream_synchronize, hipStreamSynchronize, int(void*)) \
  X(stream_wait, hipStreamWaitEvent, int(void*, void*, unsigned)) \
  X(stream_call, hipStreamAddCallback, int(void*, ::reach::drivers::hip::stream_callback, void*, unsigned)) \
  X(event_create, hipEventCreateWithFlags, int(void**, unsigned)) \
  X(event_destroy, hipEventDestroy, int(void*)) \
  X(event_record, hipEventRecord, int(void*, void*)) \
  X(event_query, hipEventQuery, int(void*)) \
  X(event_synchronize, hipEventSynchronize, int(void*)) \
  X(event_elapsed, hipEventElapsedTime, int(float*, void*, void*)) \
  X(module_load, hipModuleLoadData, int(void**, const void*)) \
  X(module_unload, hipModuleUnload, int(void*)) \
  X(module_function, hipModuleGetFunction, int(void**, void*, const char*)) \
  X(function_attribute, hipFuncGetAttribute, int(int*, int, void*)) \
  X(launch, hipModuleLaunchKernel, int(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**))

#define REACH_HIP_GRAPH_SYMBOLS(X) \
  X(capture_begin, hipStreamBeginCapture, int(void*, int)) \
  X(capture_end, hipStreamEndCapture, int(void*, void**)) \
  X(graph_instantiate, hipGraphInstantiateWithFlags, int(void**, void*, unsigned long long)) \
  X(graph_launch, hipGraphLaunch, int(void*, void*)) \
  X(graph_destroy, hipGraphDestroy, int(void*)) \
  X(executable_destroy, hipGraphExecDestroy, int(void*))

#define REACH_HIP_CONSTANTS(X) \
  X(capture_relaxed, hipStreamCaptureModeRelaxed, 2) \
  X(out_of_memory, hipErrorOutOfMemory, 2) \
  X(not_ready, hipErrorNotReady, 600) \
  X(stream_non_blocking, hipStreamNonBlocking, 1U) \
  X(pinned_flags, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent, 0x40000003U) \
  X(attach_global, hipMemAttachGlobal, 1U) \
  X(copy_any_direction, hipMemcpyDefault, 4) \
  X(function_max_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(launch_buffer, HIP_LAUNCH_PARAM_BUFFER_POINTER, 1) \
  X(launch_buffer_size, HIP_LAUNCH_PARAM_BUFFER_SIZE, 2) \
  X(launch_end, HIP_LAUNCH_PARAM_END, 3)
// clang-format on

struct symbols {
  REACH_HIP_SYMBOLS(REACH_DECLARE_SYMBOL)
  REACH_HIP_GRAPH_SYMBOLS(REACH_DECLARE_SYMBOL)
  bool has_graphs = false;

  symbols() {
    const os::shared_library library{"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                     "/opt/rocm/lib/libamdhip64.so"};
    REACH_HIP_SYMBOLS(REACH_BIND_SYMBOL)
    has_graphs = module_api::bind_if_present([&] { REACH_HIP_GRAPH_SYMBOLS(REACH_BIND_SYMBOL) });
  }
};

struct constants {
  REACH_HIP_CONSTANTS(REACH_DEFINE_CONSTANT)
};

} // namespace reach::drivers::hip
