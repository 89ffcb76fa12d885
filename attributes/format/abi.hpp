// The memory layouts that compiled kernels and the runtime share. Changing one changes format::version.
#pragma once

#include <cstddef>
#include <cstdint>

namespace reach::abi {

inline constexpr unsigned dimensions = 3;
inline constexpr std::uint32_t max_group_items = 1024;
inline constexpr std::size_t max_local_alignment = 128;
inline constexpr std::size_t launch_local_alignment = 16;
/// A SPIR-V image gets all its local memory as one parameter, and may use this much more than its kernel asks for.
inline constexpr std::size_t reserved_spirv_local_bytes = 512;
/// A PTX image with more static local memory than this has it at the start of the launch-sized memory.
inline constexpr std::size_t max_declared_ptx_local_bytes = std::size_t{48} << 10U;

/// Written by the first item of a queue that fails. It lies in memory that the host can read.
struct failure_record {
  std::uint32_t site; ///< One more than an index into the kernel's failure sites, or 0.
  std::uint64_t kernel;
  std::uint64_t item[dimensions];
};

/// The printf calls of a queue. Records follow this header: a 64-bit length, the format, then the arguments.
struct output_log {
  std::uint64_t used; ///< Exceeds the capacity once a record did not fit.
  std::uint64_t capacity;
};

/// The start of a device's heap. All zeroes, but for `size`, is an empty heap.
struct heap {
  static constexpr unsigned size_classes = 32;
  static constexpr unsigned sharded_classes = 8; ///< The small classes have one free list per shard.
  static constexpr unsigned shards = 16384;

  std::uint64_t size; ///< Bytes after this header.
  std::uint64_t used;
  std::int64_t live_blocks; ///< Blocks that outlived the item that allocated them.
  std::uint64_t padding[13];
  std::uint64_t large_lists[size_classes];
  std::uint64_t small_lists[shards][sharded_classes];
};

/// What every kernel is given. Its arguments follow, unless they are passed indirectly.
struct alignas(16) launch_header {
  std::uint64_t global_size[dimensions];
  std::uint64_t first_group[dimensions]; ///< Not 0 where a range is too large for one launch of the driver's.
  std::uint32_t local_size[dimensions];
  std::uint32_t launch_local_bytes;
  const void* arguments; ///< Set where they are passed indirectly.
  void* data;            ///< The kernel's format::data_block, on the device.
  failure_record* failure;
  output_log* output;
  abi::heap* heap;
  std::uint64_t kernel; ///< Copied to the failure record.
};

/// OpenCL guarantees no more than this for a kernel's parameters.
inline constexpr std::size_t max_parameter_bytes = 1024;

constexpr bool passes_indirectly(std::uint64_t size, std::uint64_t alignment) {
  return sizeof(launch_header) + size > max_parameter_bytes || alignment > alignof(launch_header);
}

/// The size of the one parameter of a GPU kernel.
constexpr std::size_t parameter_bytes(std::uint64_t size, std::uint64_t alignment) {
  constexpr std::size_t unit = alignof(launch_header);
  return sizeof(launch_header) + (passes_indirectly(size, alignment) ? 0 : (size + unit - 1) / unit * unit);
}

/// One group, as a host kernel is given it.
struct host_group {
  std::uint64_t id[dimensions];
  std::uint64_t items[dimensions]; ///< Less than the local size in the last group of a range.
  std::uint64_t worker;
};

/// `local` holds the static local memory and then the launch-sized; `items` holds values that live across barriers.
using host_entry = void (*)(const launch_header* header, const void* arguments, const host_group* group, void* local,
                            void* items);

} // namespace reach::abi

/// What an object file holds for each of its kernels.
struct reach_kernel_record {
  const char* bundle; ///< An envelope that holds a format::kernel.
  std::uint64_t bundle_size;
  void* const* symbols;        ///< The addresses of format::kernel::symbols.
  reach_kernel_record* linked; ///< The device link step's replacement for this record, if any.
  void* state;                 ///< The runtime's.
};
