// The rest of what libstdc++'s headers expect from its compiled library.
#include <atomic>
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
