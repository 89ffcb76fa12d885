// The stack for recursion and for arrays of run-time size. It starts in private memory and goes on in ever larger
// chunks of the heap, which the item keeps until it ends.
#include "Support.h"

using namespace reach;

namespace {

constexpr uint64_t MaxStackBytes = uint64_t{8} << 20U;
/// Leaves room for the heap's header within a power of two.
constexpr uint64_t HeapOverhead = 16;

struct alignas(16) Chunk {
  Chunk* Below;
  Chunk* Above;
  uint64_t Bytes;
  uint64_t TotalBytes; ///< With those below.

  char* begin() { return reinterpret_cast<char*>(this + 1); }
  char* end() { return reinterpret_cast<char*>(this) + Bytes; }
};

} // namespace

extern "C" {
extern char* reach_item_stack_top;
extern Chunk* reach_item_stack_chunk;
}

namespace {

void releaseAbove(Chunk& Last) {
  for (Chunk* Each = Last.Above; Each;) {
    Chunk* Next = Each->Above;
    reach_device_release(Each);
    Each = Next;
  }
  Last.Above = nullptr;
}

/// Null if the stack cannot grow.
[[gnu::noinline]] Chunk* chunkAbove(Chunk& Current, uint64_t Needed) {
  if (Current.Above && Current.Above->Bytes - sizeof(Chunk) >= Needed)
    return Current.Above;
  releaseAbove(Current);
  if (Needed > MaxStackBytes || Current.TotalBytes + Needed > MaxStackBytes)
    return nullptr;
  const uint64_t Bytes = __builtin_elementwise_max((2 * Current.Bytes) + HeapOverhead, Needed + sizeof(Chunk));
  Current.Above = static_cast<Chunk*>(reach_device_allocate(Bytes));
  if (Current.Above)
    *Current.Above = {&Current, nullptr, Bytes, Current.TotalBytes + Bytes};
  return Current.Above;
}

} // namespace

extern "C" {

void reach_device_stack_begin(void* Memory, uint64_t Bytes) {
  reach_item_stack_chunk = static_cast<Chunk*>(Memory);
  *reach_item_stack_chunk = {nullptr, nullptr, Bytes - HeapOverhead, Bytes};
  reach_item_stack_top = reach_item_stack_chunk->begin();
}

void reach_device_stack_end() {
  Chunk* First = reach_item_stack_chunk;
  while (First->Below)
    First = First->Below;
  releaseAbove(*First);
}

REACH_AT_CALLER void* reach_device_stack_top() { return reach_item_stack_top; }

REACH_AT_CALLER void reach_device_stack_restore(void* Top) {
  while (reinterpret_cast<uintptr_t>(Top) - reinterpret_cast<uintptr_t>(reach_item_stack_chunk) >
         reach_item_stack_chunk->Bytes)
    reach_item_stack_chunk = reach_item_stack_chunk->Below;
  reach_item_stack_top = static_cast<char*>(Top);
}

REACH_AT_CALLER void* reach_device_stack_push(uint64_t Bytes, uint64_t Alignment) {
  const uint64_t Needed = Bytes > MaxStackBytes ? Bytes : Bytes + Alignment;
  if (Needed > static_cast<uint64_t>(reach_item_stack_chunk->end() - reach_item_stack_top)) [[unlikely]] {
    Chunk* Next = chunkAbove(*reach_item_stack_chunk, Needed);
    if (!Next)
      fail<Failure::stack_overflow>();
    reach_item_stack_chunk = Next;
    reach_item_stack_top = Next->begin();
  }
  char* Start = reach_item_stack_top + (-reinterpret_cast<uintptr_t>(reach_item_stack_top) & (Alignment - 1));
  reach_item_stack_top = Start + Bytes;
  return Start;
}
}
