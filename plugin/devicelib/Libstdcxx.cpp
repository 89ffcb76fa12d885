// The rest of what libstdc++'s headers expect from its compiled library.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <string>

namespace std {

template class allocator<char>;
template class basic_string<char>;
template string operator+(const char*, const string&);
template string operator+(char, const string&);
template string operator+(const string&, const string&);

bool _Sp_make_shared_tag::_S_eq(const type_info& Type) noexcept { return &Type == &_S_ti(); }

// The headers add to a float in a compare-and-swap loop, but GPUs have an instruction for it.
#define REACH_ATOMIC_ADDITION(T)                                                                                       \
  template <>                                                                                                          \
  T __atomic_impl::__fetch_add_flt(T* Sum, T Value, memory_order Order) noexcept {                                     \
    return __atomic_fetch_add(Sum, Value, static_cast<int>(Order));                                                    \
  }                                                                                                                    \
  template <>                                                                                                          \
  T __atomic_impl::__fetch_sub_flt(T* Sum, T Value, memory_order Order) noexcept {                                     \
    return __fetch_add_flt(Sum, -Value, Order);                                                                        \
  }                                                                                                                    \
  template <>                                                                                                          \
  T __atomic_impl::__add_fetch_flt(T* Sum, T Value) noexcept {                                                         \
    return __fetch_add_flt(Sum, Value, memory_order_relaxed) + Value;                                                  \
  }                                                                                                                    \
  template <>                                                                                                          \
  T __atomic_impl::__sub_fetch_flt(T* Sum, T Value) noexcept {                                                         \
    return __add_fetch_flt(Sum, -Value);                                                                               \
  }

// NOLINTBEGIN(readability-non-const-parameter): the builtin writes there.
REACH_ATOMIC_ADDITION(float)
REACH_ATOMIC_ADDITION(double)
// NOLINTEND(readability-non-const-parameter)

} // namespace std

#if _GLIBCXX_RELEASE < 13
// Users' headers may be newer than these. From gcc 13, a string calls this to replace a part of itself by another.
void replaceWithOwnPart(
    std::string* Self, char* At, size_t OldLength, const char* Part, size_t Length,
    size_t Tail) asm("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE15_M_replace_coldEPcmPKcmm");
void replaceWithOwnPart(std::string* /*Self*/, char* At, size_t OldLength, const char* Part, size_t Length,
                        size_t Tail) {
  if (Length <= OldLength) {
    std::memmove(At, Part, Length);
    std::memmove(At + Length, At + OldLength, Tail);
    return;
  }
  // What the part had in the tail moves with it.
  std::memmove(At + Length, At + OldLength, Tail);
  const auto Unmoved =
      static_cast<size_t>(std::clamp(At + OldLength - Part, ptrdiff_t{0}, static_cast<ptrdiff_t>(Length)));
  std::memmove(At, Part, Unmoved);
  std::memmove(At + Unmoved, Part + Unmoved + (Length - OldLength), Length - Unmoved);
}
#endif
