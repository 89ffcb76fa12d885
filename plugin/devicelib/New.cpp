// operator new and operator delete, on the device heap.
#include "Support.h"

#include <cstdlib>
#include <new>

namespace {

REACH_AT_CALLER inline void* orThrow(void* Memory) {
  if (!Memory)
    throw std::bad_alloc();
  return Memory;
}

} // namespace

#define REACH_ALLOCATION_OPERATORS(New, Delete)                                                                        \
  REACH_AT_CALLER void* operator New(size_t Bytes) { return orThrow(reach_device_allocate(Bytes)); }                   \
  REACH_AT_CALLER void* operator New(size_t Bytes, std::align_val_t To) {                                              \
    return orThrow(reach_device_allocate_aligned(Bytes, static_cast<size_t>(To)));                                     \
  }                                                                                                                    \
  void* operator New(size_t Bytes, const std::nothrow_t&) noexcept { return reach_device_allocate(Bytes); }            \
  void* operator New(size_t Bytes, std::align_val_t To, const std::nothrow_t&) noexcept {                              \
    return reach_device_allocate_aligned(Bytes, static_cast<size_t>(To));                                              \
  }                                                                                                                    \
  REACH_AT_CALLER void operator Delete(void* Memory) noexcept { std::free(Memory); }                                   \
  REACH_AT_CALLER void operator Delete(void* Memory, size_t) noexcept { std::free(Memory); }                           \
  REACH_AT_CALLER void operator Delete(void* Memory, std::align_val_t) noexcept { std::free(Memory); }                 \
  REACH_AT_CALLER void operator Delete(void* Memory, size_t, std::align_val_t) noexcept { std::free(Memory); }         \
  REACH_AT_CALLER void operator Delete(void* Memory, const std::nothrow_t&) noexcept { std::free(Memory); }            \
  REACH_AT_CALLER void operator Delete(void* Memory, std::align_val_t, const std::nothrow_t&) noexcept {               \
    std::free(Memory);                                                                                                 \
  }

REACH_ALLOCATION_OPERATORS(new, delete)
REACH_ALLOCATION_OPERATORS(new[], delete[])

const std::nothrow_t std::nothrow{};
