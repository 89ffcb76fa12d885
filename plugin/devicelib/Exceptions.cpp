// The state of exceptions in an item; legalize/Exceptions.cpp does the unwinding.
#include "Support.h"

using namespace reach;

namespace {

/// It comes before the thrown object.
struct alignas(16) Exception {
  void* Adjusted; ///< What the handler receives.
  Exception* Outer;
  uint32_t Type;
  uint32_t Site;
  uint32_t Handlers;
  bool IsInFlight;
};

Exception& headerOf(void* Object) { return static_cast<Exception*>(Object)[-1]; }

} // namespace

extern "C" {

/// Set from a throw until a landing pad takes it.
extern Exception* reach_item_unwinding;
extern Exception* reach_item_caught;
extern int reach_item_uncaught;

void reach_device_destroy_exception(void* Object, uint32_t Type) noexcept;

REACH_AT_CALLER void* reach_device_allocate_exception(size_t Bytes) noexcept {
  auto* Header = static_cast<Exception*>(reach_device_allocate(sizeof(Exception) + Bytes));
  if (!Header)
    fail<Failure::heap_exhausted>();
  return Header + 1;
}

void reach_device_free_exception(void* Object) noexcept { reach_device_release(&headerOf(Object)); }

void reach_device_throw(void* Object, uint32_t Type, uint32_t Site) noexcept {
  reach_item_unwinding = &headerOf(Object);
  *reach_item_unwinding = {Object, nullptr, Type, Site, 0, true};
  ++reach_item_uncaught;
}

REACH_AT_CALLER void reach_device_rethrow() noexcept {
  if (!reach_item_caught)
    fail<Failure::abort>("there is no exception to rethrow");
  reach_item_unwinding = reach_item_caught;
  reach_item_unwinding->IsInFlight = true;
  ++reach_item_uncaught;
}

bool reach_device_is_unwinding() noexcept { return reach_item_unwinding != nullptr; }
void reach_device_resume(void* Object) noexcept { reach_item_unwinding = &headerOf(Object); }
void reach_device_fail_uncaught() noexcept { reach_device_fail(reach_item_unwinding->Site); }
uint32_t reach_device_exception_type(void* Object) noexcept { return headerOf(Object).Type; }
void reach_device_adjust_exception(void* Object, void* Adjusted) noexcept { headerOf(Object).Adjusted = Adjusted; }
void* reach_device_get_exception_ptr(void* Object) noexcept { return headerOf(Object).Adjusted; }

void* reach_device_land() noexcept {
  Exception* Arrived = reach_item_unwinding;
  reach_item_unwinding = nullptr;
  return Arrived + 1;
}

void* reach_device_begin_catch(void* Object) noexcept {
  Exception& Caught = headerOf(Object);
  if (Caught.Handlers++ == 0) {
    Caught.Outer = reach_item_caught;
    reach_item_caught = &Caught;
  }
  Caught.IsInFlight = false;
  --reach_item_uncaught;
  return Caught.Adjusted;
}

void reach_device_end_catch() noexcept {
  Exception* Caught = reach_item_caught;
  if (--Caught->Handlers != 0)
    return;
  reach_item_caught = Caught->Outer;
  if (Caught->IsInFlight)
    return;
  reach_device_destroy_exception(Caught + 1, Caught->Type);
  reach_device_release(Caught);
}
}

namespace std {
int uncaught_exceptions() noexcept { return reach_item_uncaught; }
} // namespace std
