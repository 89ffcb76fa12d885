// The guards of function-local statics. Compiled code tests the first byte, as on the host.
#include "Support.h"

namespace {

constexpr uint32_t Initialised = 1;
/// Not a bit that the host's C++ library uses: a guard may be copied while a host thread holds it.
constexpr uint32_t Held = 1U << 24U;

struct Guard {
  uint32_t State;
  int32_t Outer; ///< The distance to the guard that its holder already held, or 0.
};

enum Attempt : uint8_t { Done, Won, Busy };

} // namespace

/// The innermost guard that this item holds.
extern "C" Guard* reach_item_guard;

namespace {

void leave(Guard* Own, uint32_t State) {
  reach_item_guard = Own->Outer != 0 ? Own + Own->Outer : nullptr;
  __atomic_store_n(&Own->State, State, __ATOMIC_RELEASE);
}

} // namespace

extern "C" {

uint32_t reach_device_guard_try(Guard* Wanted) {
  uint32_t Seen = __atomic_load_n(&Wanted->State, __ATOMIC_ACQUIRE);
  if ((Seen & Initialised) != 0)
    return Done;
  if ((Seen & Held) != 0 ||
      !__atomic_compare_exchange_n(&Wanted->State, &Seen, Held, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return Busy;
  Wanted->Outer = reach_item_guard ? static_cast<int32_t>(reach_item_guard - Wanted) : 0;
  reach_item_guard = Wanted;
  return Won;
}

/// Keeps the waiting loop's latch from being optimised away.
[[gnu::noinline]] void reach_device_guard_pause(volatile Guard* Wanted) {
  __atomic_load_n(&Wanted->State, __ATOMIC_RELAXED);
}

void __cxa_guard_release(Guard* Own) noexcept { leave(Own, Initialised); }
void __cxa_guard_abort(Guard* Own) noexcept { leave(Own, 0); }

/// An item that failed in an initialiser lets the others try.
void reach_device_abandon_guards() {
  while (reach_item_guard)
    leave(reach_item_guard, 0);
}
}
