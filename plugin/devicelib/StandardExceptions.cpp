// The standard exception classes. libstdc++ and libc++ give them the same names and layouts, so these serve both.
#include "Support.h"

#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <system_error>
#include <typeinfo>

namespace std {

#define REACH_PLAIN_EXCEPTION(Class, Text)                                                                             \
  Class::~Class() noexcept = default;                                                                                  \
  const char* Class::what() const noexcept { return Text; }

REACH_PLAIN_EXCEPTION(exception, "std::exception")
REACH_PLAIN_EXCEPTION(bad_exception, "std::bad_exception")
REACH_PLAIN_EXCEPTION(bad_alloc, "std::bad_alloc")
REACH_PLAIN_EXCEPTION(bad_array_new_length, "std::bad_array_new_length")
REACH_PLAIN_EXCEPTION(bad_cast, "std::bad_cast")
REACH_PLAIN_EXCEPTION(bad_typeid, "std::bad_typeid")
REACH_PLAIN_EXCEPTION(bad_function_call, "bad_function_call")
REACH_PLAIN_EXCEPTION(bad_weak_ptr, "bad_weak_ptr")

// Each exception has its own copy of its message.
__cow_string::__cow_string(const char* Text, size_t Length) : _M_p(nullptr) {
  char* Copy = static_cast<char*>(malloc(Length + 1));
  __builtin_memcpy(Copy, Text, Length);
  Copy[Length] = 0;
  _M_p = Copy;
}
__cow_string::__cow_string(const __cow_string& Other) noexcept : __cow_string(Other._M_p, strlen(Other._M_p)) {}
__cow_string::~__cow_string() { reach_device_release(const_cast<char*>(_M_p)); }
__cow_string& __cow_string::operator=(const __cow_string& Other) noexcept {
  __cow_string Copy(Other);
  swap(_M_p, Copy._M_p);
  return *this;
}

#define REACH_MESSAGE_EXCEPTION(Class)                                                                                 \
  Class::Class(const char* Text) : _M_msg(Text, strlen(Text)) {}                                                       \
  Class::Class(const string& Text) : _M_msg(Text.data(), Text.size()) {}                                               \
  Class::Class(const Class&) noexcept = default;                                                                       \
  Class::Class(Class&& Other) noexcept : _M_msg(Other._M_msg) {}                                                       \
  Class& Class::operator=(const Class&) noexcept = default;                                                            \
  Class& Class::operator=(Class&& Other) noexcept { return *this = Other; }                                            \
  REACH_PLAIN_EXCEPTION(Class, _M_msg._M_p)

REACH_MESSAGE_EXCEPTION(logic_error)
REACH_MESSAGE_EXCEPTION(runtime_error)

#define REACH_THROWER(Class)                                                                                           \
  REACH_AT_CALLER void __throw_##Class(const char* Text) { throw Class(Text); }

#define REACH_DERIVED_EXCEPTION(Class, Base)                                                                           \
  Class::Class(const char* Text) : Base(Text) {}                                                                       \
  Class::Class(const string& Text) : Base(Text) {}                                                                     \
  Class::~Class() noexcept = default;                                                                                  \
  REACH_THROWER(Class)

REACH_THROWER(logic_error)
REACH_THROWER(runtime_error)
REACH_DERIVED_EXCEPTION(domain_error, logic_error)
REACH_DERIVED_EXCEPTION(invalid_argument, logic_error)
REACH_DERIVED_EXCEPTION(length_error, logic_error)
REACH_DERIVED_EXCEPTION(out_of_range, logic_error)
REACH_DERIVED_EXCEPTION(range_error, runtime_error)
REACH_DERIVED_EXCEPTION(overflow_error, runtime_error)
REACH_DERIVED_EXCEPTION(underflow_error, runtime_error)

REACH_AT_CALLER void __throw_out_of_range_fmt(const char* Format, ...) { throw out_of_range(Format); }
REACH_AT_CALLER void __throw_bad_alloc() { throw bad_alloc(); }
REACH_AT_CALLER void __throw_bad_array_new_length() { throw bad_array_new_length(); }
REACH_AT_CALLER void __throw_bad_cast() { throw bad_cast(); }
REACH_AT_CALLER void __throw_bad_typeid() { throw bad_typeid(); }
REACH_AT_CALLER void __throw_bad_function_call() { throw bad_function_call(); }

} // namespace std

extern "C" {
[[noreturn]] REACH_AT_CALLER void __cxa_bad_cast() { throw std::bad_cast(); }
[[noreturn]] REACH_AT_CALLER void __cxa_bad_typeid() { throw std::bad_typeid(); }
[[noreturn]] REACH_AT_CALLER void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }
}
