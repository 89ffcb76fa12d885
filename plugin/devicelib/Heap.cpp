// Blocks have sizes that are powers of two. They are cut from the end of the used part of the heap, and freed to a
// lock-free list for their size. Small sizes have many lists, so that items seldom meet.
#include "Support.h"

#include <cerrno>

using namespace reach;

/// The blocks that this item has allocated, less those that it has freed.
extern "C" int64_t reach_item_live_blocks;

namespace {

constexpr uint32_t InUse = 0x52454143;
constexpr uint32_t Realigned = 0x414C4947;
constexpr unsigned SmallestShift = 5;

struct alignas(16) Block {
  uint32_t State;
  uint32_t SizeClass;
  uint32_t Next;     ///< In a free list: one more than the next block's index.
  uint32_t Distance; ///< Where it is `Realigned`, the number of headers back to the real one.
};

abi::heap& heap() { return *inGlobalMemory(reach_item_heap); }
Block* firstBlock() { return reinterpret_cast<Block*>(&heap() + 1); }
uint64_t bytesOf(unsigned SizeClass) { return uint64_t{1} << (SizeClass + SmallestShift); }

uint64_t& listOf(unsigned SizeClass, uint32_t Shard) {
  return SizeClass < abi::heap::sharded_classes ? heap().small_lists[Shard % abi::heap::shards][SizeClass]
                                                : heap().large_lists[SizeClass];
}

/// The upper half of a list's head counts its changes, so that a block that left and came back is not taken for the
/// same.
uint64_t nextHead(uint64_t Head, uint32_t Link) { return (((Head >> 32U) + 1) << 32U) | Link; }

Block* pop(uint64_t& List) {
  for (uint64_t Head = __atomic_load_n(&List, __ATOMIC_RELAXED); static_cast<uint32_t>(Head) != 0;) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    Block* Top = firstBlock() + (static_cast<uint32_t>(Head) - 1);
    if (__atomic_compare_exchange_n(&List, &Head, nextHead(Head, __atomic_load_n(&Top->Next, __ATOMIC_RELAXED)), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return Top;
  }
  return nullptr;
}

void push(uint64_t& List, Block* Freed) {
  uint64_t Head = __atomic_load_n(&List, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&Freed->Next, static_cast<uint32_t>(Head), __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&List, &Head, nextHead(Head, Freed - firstBlock() + 1), false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED));
}

Block* cut(unsigned SizeClass) {
  const uint64_t Bytes = bytesOf(SizeClass);
  if (__atomic_load_n(&heap().used, __ATOMIC_RELAXED) + Bytes > heap().size)
    return nullptr;
  const uint64_t Start = __atomic_fetch_add(&heap().used, Bytes, __ATOMIC_RELAXED);
  if (Start + Bytes > heap().size)
    return nullptr;
  Block* Fresh = firstBlock() + (Start / sizeof(Block));
  Fresh->SizeClass = SizeClass;
  return Fresh;
}

/// Once nothing is left to cut, a larger block or one of a neighbouring shard will do.
Block* scavenge(unsigned SizeClass, uint32_t Shard) {
  constexpr uint32_t Neighbours = 256;
  for (unsigned Larger = SizeClass; Larger < abi::heap::size_classes; ++Larger) {
    for (uint32_t Step = 0; Step < (Larger < abi::heap::sharded_classes ? Neighbours : 1); ++Step) {
      if (Block* Found = pop(listOf(Larger, Shard + Step)))
        return Found;
    }
  }
  return nullptr;
}

/// Null unless it is that of a block in use.
Block* headerOf(void* Memory) {
  const uint64_t Offset = reinterpret_cast<uintptr_t>(Memory) - reinterpret_cast<uintptr_t>(firstBlock() + 1);
  if (Offset >= heap().size || Offset % sizeof(Block) != 0)
    return nullptr;
  Block* Header = firstBlock() + (Offset / sizeof(Block));
  if (Header->State == Realigned)
    Header -= Header->Distance;
  return Header->State == InUse ? Header : nullptr;
}

REACH_AT_CALLER inline void* orFail(void* Memory) {
  if (!Memory)
    fail<Failure::heap_exhausted>();
  return Memory;
}

} // namespace

extern "C" {

/// It is read once, so that the allocator's callers need not all be inlined into the kernel.
extern uint32_t reach_item_shard;

void reach_device_heap_begin() { reach_item_shard = reach_builtin_heap_shard(); }

/// The runtime empties a heap that has no live blocks. Those of a failed item are lost, so they do not count.
void reach_device_heap_end() {
  if (reach_item_live_blocks < 0 || (reach_item_live_blocks > 0 && reach_item_failure == 0))
    __atomic_fetch_add(&heap().live_blocks, reach_item_live_blocks, __ATOMIC_RELAXED);
}

[[gnu::noinline]] void* reach_device_allocate(size_t Bytes) noexcept {
  if (Bytes > heap().size)
    return nullptr;
  const unsigned SizeClass = 64 - __builtin_clzll((Bytes + sizeof(Block) - 1) | (bytesOf(0) - 1)) - SmallestShift;
  Block* Found = pop(listOf(SizeClass, reach_item_shard));
  if (!Found)
    Found = cut(SizeClass);
  if (!Found)
    Found = scavenge(SizeClass, reach_item_shard);
  if (!Found)
    return nullptr;
  Found->State = InUse;
  ++reach_item_live_blocks;
  return Found + 1;
}

[[gnu::noinline]] bool reach_device_release(void* Memory) noexcept {
  Block* Header = headerOf(Memory);
  if (!Header)
    return false;
  Header->State = 0;
  --reach_item_live_blocks;
  push(listOf(Header->SizeClass, reach_item_shard), Header);
  return true;
}

void* reach_device_allocate_aligned(size_t Bytes, size_t Alignment) noexcept {
  if (Alignment <= sizeof(Block))
    return reach_device_allocate(Bytes);
  auto* Start = static_cast<Block*>(Bytes + Alignment < Bytes ? nullptr : reach_device_allocate(Bytes + Alignment));
  const uint32_t Distance = (-reinterpret_cast<uintptr_t>(Start) & (Alignment - 1)) / sizeof(Block);
  if (Distance != 0)
    Start[Distance - 1] = {.State = Realigned, .Distance = Distance};
  return Start + Distance;
}

// C's functions fail the item rather than return null, since an unchecked null would fault the whole device.
REACH_AT_CALLER void* malloc(size_t Bytes) noexcept { return orFail(reach_device_allocate(Bytes)); }
REACH_AT_CALLER void* aligned_alloc(size_t Alignment, size_t Bytes) noexcept {
  return orFail(reach_device_allocate_aligned(Bytes, Alignment));
}
REACH_AT_CALLER void* memalign(size_t Alignment, size_t Bytes) noexcept { return aligned_alloc(Alignment, Bytes); }
REACH_AT_CALLER void free(void* Memory) noexcept {
  if (Memory && !reach_device_release(Memory))
    fail<Failure::invalid_free>();
}

int posix_memalign(void** Result, size_t Alignment, size_t Bytes) noexcept {
  if (Alignment < sizeof(void*) || (Alignment & (Alignment - 1)) != 0)
    return EINVAL;
  *Result = reach_device_allocate_aligned(Bytes, Alignment);
  return *Result ? 0 : ENOMEM;
}

REACH_AT_CALLER void* calloc(size_t Count, size_t Size) noexcept {
  size_t Bytes = 0;
  void* Memory = orFail(__builtin_mul_overflow(Count, Size, &Bytes) ? nullptr : reach_device_allocate(Bytes));
  return __builtin_memset(Memory, 0, Bytes);
}

REACH_AT_CALLER void* realloc(void* Old, size_t Bytes) noexcept {
  if (!Old)
    return malloc(Bytes);
  Block* Header = headerOf(Old);
  if (!Header)
    fail<Failure::invalid_free>();
  const size_t Room = reinterpret_cast<char*>(Header) + bytesOf(Header->SizeClass) - static_cast<char*>(Old);
  if (Bytes <= Room)
    return Old;
  void* New = __builtin_memcpy(malloc(Bytes), Old, Room);
  reach_device_release(Old);
  return New;
}
}
