// The ways in which C and C++ end a program end an item.
#include "Support.h"

using namespace reach;

extern "C" {

void reach_device_report_failure(const abi::launch_header* Header) {
  if (reach_item_failure == 0) [[likely]]
    return;
  // The record is in the host's memory, so items look before they try to claim it.
  abi::failure_record* Record = inGlobalMemory(Header->failure);
  uint32_t None = 0;
  if (__atomic_load_n(&Record->site, __ATOMIC_RELAXED) != 0 ||
      !__atomic_compare_exchange_n(&Record->site, &None, reach_item_failure, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return;
  Record->kernel = Header->kernel;
  Record->item[0] = reach_builtin_global_id(0);
  Record->item[1] = reach_builtin_global_id(1);
  Record->item[2] = reach_builtin_global_id(2);
}

#define REACH_ENDS(Symbol, Kind, Message, ...)                                                                         \
  [[noreturn]] void end##Symbol(__VA_ARGS__) noexcept asm(#Symbol);                                                    \
  REACH_AT_CALLER void end##Symbol(__VA_ARGS__) noexcept { fail<Failure::Kind>(Message); }

REACH_ENDS(abort, abort, nullptr)
REACH_ENDS(exit, abort, "exit was called", int)
REACH_ENDS(_Exit, abort, "_Exit was called", int)
REACH_ENDS(quick_exit, abort, "quick_exit was called", int)
REACH_ENDS(_ZSt9terminatev, abort, "std::terminate was called")
REACH_ENDS(__cxa_call_unexpected, abort, "std::terminate was called", void*)
REACH_ENDS(__cxa_pure_virtual, abort, "a pure virtual function was called")
REACH_ENDS(__cxa_deleted_virtual, abort, "a deleted virtual function was called")
REACH_ENDS(__chk_fail, abort, "a buffer overflowed")
REACH_ENDS(__assert_fail, assertion, Condition, const char* Condition, const char*, unsigned, const char*)
// std::__glibcxx_assert_fail and std::__libcpp_verbose_abort
REACH_ENDS(_ZSt21__glibcxx_assert_failPKciS0_S0_, assertion, Condition, const char*, int, const char*,
           const char* Condition)
REACH_ENDS(_ZNSt3__122__libcpp_verbose_abortEPKcz, assertion, Format, const char* Format, ...)

/// Statics on a device are never destroyed.
int __cxa_atexit(void (* /*Destructor*/)(void*), void* /*Object*/, void* /*Library*/) noexcept { return 0; }

extern const char __libc_single_threaded = 0;

extern int reach_item_errno;
int* __errno_location() noexcept { return &reach_item_errno; }
}
