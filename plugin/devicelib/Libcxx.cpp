// What libc++'s headers expect from its compiled library.
#include <algorithm>
#include <any>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <variant>

namespace std {

#define REACH_PLAIN_EXCEPTION(Class, Text)                                                                             \
  const char* Class::what() const noexcept { return Text; }

bad_optional_access::~bad_optional_access() noexcept = default;
REACH_PLAIN_EXCEPTION(bad_optional_access, "bad_optional_access")
REACH_PLAIN_EXCEPTION(bad_variant_access, "bad_variant_access")
REACH_PLAIN_EXCEPTION(bad_any_cast, "bad any cast")

// libstdc++ has these constructors inline.
bad_alloc::bad_alloc() noexcept = default;
bad_array_new_length::bad_array_new_length() noexcept = default;
bad_cast::bad_cast() noexcept = default;
logic_error::logic_error(const string& Text) : logic_error(Text.c_str()) {}
runtime_error::runtime_error(const string& Text) : runtime_error(Text.c_str()) {}

inline namespace __1 {

__libcpp_refstring::~__libcpp_refstring() { free(const_cast<char*>(__imp_)); }

bad_weak_ptr::~bad_weak_ptr() noexcept = default;
REACH_PLAIN_EXCEPTION(bad_weak_ptr, "bad_weak_ptr")
#if _LIBCPP_AVAILABILITY_HAS_BAD_FUNCTION_CALL_KEY_FUNCTION
bad_function_call::~bad_function_call() noexcept = default;
#endif
#if _LIBCPP_AVAILABILITY_HAS_BAD_FUNCTION_CALL_GOOD_WHAT_MESSAGE
REACH_PLAIN_EXCEPTION(bad_function_call, "std::bad_function_call")
#endif

#define REACH_INSTANTIATE(...) template __VA_ARGS__;
_LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(REACH_INSTANTIATE, char)
template string operator+(const char*, const string&);

#define REACH_INTEGER_TEXT(T)                                                                                          \
  string to_string(T Value) {                                                                                          \
    char Text[24];                                                                                                     \
    return {Text, to_chars(begin(Text), end(Text), Value).ptr};                                                        \
  }
REACH_INTEGER_TEXT(int)
REACH_INTEGER_TEXT(long)
REACH_INTEGER_TEXT(long long)
REACH_INTEGER_TEXT(unsigned)
REACH_INTEGER_TEXT(unsigned long)
REACH_INTEGER_TEXT(unsigned long long)

#define REACH_REAL_TEXT(T, Format)                                                                                     \
  string to_string(T Value) {                                                                                          \
    string Text(snprintf(nullptr, 0, Format, Value), '\0');                                                            \
    snprintf(Text.data(), Text.size() + 1, Format, Value);                                                             \
    return Text;                                                                                                       \
  }
REACH_REAL_TEXT(float, "%f")
REACH_REAL_TEXT(double, "%f")
REACH_REAL_TEXT(long double, "%Lf")

#define REACH_TEXT_INTEGER(T, Name, Parse)                                                                             \
  T Name(const string& Text, size_t* Length, int Base) {                                                               \
    char* End = nullptr;                                                                                               \
    errno = 0;                                                                                                         \
    const T Value = Parse(Text.c_str(), &End, Base);                                                                   \
    if (End == Text.c_str())                                                                                           \
      throw invalid_argument(#Name ": no conversion");                                                                 \
    if (errno == ERANGE)                                                                                               \
      throw out_of_range(#Name ": out of range");                                                                      \
    if (Length)                                                                                                        \
      *Length = End - Text.c_str();                                                                                    \
    return Value;                                                                                                      \
  }
REACH_TEXT_INTEGER(long, stol, strtol)
REACH_TEXT_INTEGER(long long, stoll, strtoll)
REACH_TEXT_INTEGER(unsigned long, stoul, strtoul)
REACH_TEXT_INTEGER(unsigned long long, stoull, strtoull)

int stoi(const string& Text, size_t* Length, int Base) {
  const long Value = stol(Text, Length, Base);
  if (Value != static_cast<int>(Value))
    throw out_of_range("stoi: out of range");
  return static_cast<int>(Value);
}

/// The header sends arithmetic types here, but sorts with any other comparison itself.
template <class Compare, class Iterator>
void __sort(Iterator First, Iterator Last, Compare /*Less*/) {
  sort(First, Last, [](auto Left, auto Right) { return Left < Right; });
}
#define REACH_SORT(T) template void __sort<__less<T>&, T*>(T*, T*, __less<T>&);
REACH_SORT(char)
REACH_SORT(signed char)
REACH_SORT(unsigned char)
REACH_SORT(short)
REACH_SORT(unsigned short)
REACH_SORT(int)
REACH_SORT(unsigned)
REACH_SORT(long)
REACH_SORT(unsigned long)
REACH_SORT(long long)
REACH_SORT(unsigned long long)
REACH_SORT(float)
REACH_SORT(double)
REACH_SORT(long double)

size_t __hash_memory([[clang::noescape]] const void* Bytes, size_t Length) noexcept {
  return __murmur2_or_cityhash<size_t>()(Bytes, Length);
}

size_t __next_prime(size_t Least) {
  for (size_t Candidate = Least == 1 ? 2 : Least;; ++Candidate) {
    size_t Divisor = 2;
    while (Divisor * Divisor <= Candidate && Candidate % Divisor != 0)
      ++Divisor;
    if (Divisor * Divisor > Candidate)
      return Candidate;
  }
}

__shared_count::~__shared_count() = default;
__shared_weak_count::~__shared_weak_count() = default;
const void* __shared_weak_count::__get_deleter(const type_info& /*Type*/) const noexcept { return nullptr; }

// The counts are one less than the numbers of owners.
void __shared_weak_count::__release_weak() noexcept {
  if (__atomic_fetch_sub(&__shared_weak_owners_, 1, __ATOMIC_ACQ_REL) == 0)
    __on_zero_shared_weak();
}

__shared_weak_count* __shared_weak_count::lock() noexcept {
  for (long Seen = __atomic_load_n(&__shared_owners_, __ATOMIC_RELAXED); Seen != -1;) {
    if (__atomic_compare_exchange_n(&__shared_owners_, &Seen, Seen + 1, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
      return this;
  }
  return nullptr;
}

} // namespace __1
} // namespace std
