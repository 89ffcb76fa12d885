// What the device library and the compiler's passes share.
#pragma once

#include "format/abi.hpp"
#include "format/failure_kind.hpp"

#include <reach/builtins.h>

#include <cstddef>
#include <cstdint>

/// For a function that can fail: once it is inlined, the failure has its caller's line.
#define REACH_AT_CALLER __attribute__((always_inline))

extern "C" {

// The passes define these.
uint32_t reach_device_site(uint32_t Kind, const char* Type, const char* Message) noexcept;
[[noreturn]] void reach_device_fail(uint32_t Site) noexcept;
/// A number that few of the items that run at one time share.
uint32_t reach_builtin_heap_shard() noexcept;

// Each item has its own copy of a variable that is named like these. It starts as 0.
extern uint32_t reach_item_failure;
extern reach::abi::heap* reach_item_heap;
extern reach::abi::output_log* reach_item_output;

/// Null if the heap has no room. The block is aligned to 16 bytes.
void* reach_device_allocate(size_t Bytes) noexcept;
void* reach_device_allocate_aligned(size_t Bytes, size_t Alignment) noexcept;
/// False if it is not a block of the heap's that is in use.
bool reach_device_release(void* Memory) noexcept;
}

namespace reach {

using Failure = format::failure_kind;
using Uint128 = unsigned __int128;

template <Failure Kind>
[[noreturn]] REACH_AT_CALLER inline void fail(const char* Message = nullptr) noexcept {
  reach_device_fail(reach_device_site(static_cast<uint32_t>(Kind), nullptr, Message));
}

template <class T>
T* inGlobalMemory(T* Pointer) {
  return static_cast<T*>(reach_builtin_assume_global(Pointer));
}

} // namespace reach
