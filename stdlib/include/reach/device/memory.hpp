// Local memory, and pointers that say which memory they point into.
#pragma once

#include <reach/builtins.h>

#include <compare>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

namespace reach {

/// An uninitialised object that the items of a group share. Each call site has its own.
template <class T, class CallSite = decltype([] {})>
T& local() noexcept {
  static_assert(std::is_trivially_destructible_v<T>, "local memory is never destroyed");
  static char key;
  return *static_cast<T*>(reach_builtin_local(&key, sizeof(T), alignof(T)));
}

/// The group's launch-sized local memory, whose size in bytes is the third argument of reach::grid.
template <class T>
std::span<T> launch_local() noexcept {
  static_assert(alignof(T) <= 16, "launch-sized local memory is aligned to 16 bytes");
  return {static_cast<T*>(reach_builtin_launch_local()), reach_builtin_launch_local_bytes() / sizeof(T)};
}

enum class address_space : unsigned char { global, local };

/// A pointer with the promise that it points into buffers (global) or local memory. Plain pointers work everywhere;
/// this one gets the faster instructions even where the compiler cannot see where it came from.
template <class T, address_space Space>
class space_ptr {
public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using difference_type = std::ptrdiff_t;
  using iterator_concept = std::contiguous_iterator_tag;

  space_ptr() = default;
  constexpr space_ptr(T* pointer) noexcept : address_(pointer) {}
  template <class Other>
    requires std::is_convertible_v<Other (*)[], T (*)[]>
  space_ptr(space_ptr<Other, Space> other) noexcept : address_(other.get()) {}

  [[nodiscard]] T* get() const noexcept {
    return static_cast<T*>(Space == address_space::global ? reach_builtin_assume_global(address_)
                                                          : reach_builtin_assume_local(address_));
  }
  T& operator*() const noexcept { return *get(); }
  T* operator->() const noexcept { return get(); }
  T& operator[](std::ptrdiff_t index) const noexcept { return get()[index]; }
  explicit operator bool() const noexcept { return address_ != nullptr; }

  space_ptr& operator+=(std::ptrdiff_t step) noexcept {
    address_ += step;
    return *this;
  }
  space_ptr& operator-=(std::ptrdiff_t step) noexcept { return *this += -step; }
  space_ptr& operator++() noexcept { return *this += 1; }
  space_ptr& operator--() noexcept { return *this -= 1; }
  space_ptr operator++(int) noexcept { return address_++; }
  space_ptr operator--(int) noexcept { return address_--; }
  friend space_ptr operator+(space_ptr start, std::ptrdiff_t step) noexcept { return start += step; }
  friend space_ptr operator+(std::ptrdiff_t step, space_ptr start) noexcept { return start += step; }
  friend space_ptr operator-(space_ptr start, std::ptrdiff_t step) noexcept { return start -= step; }
  friend std::ptrdiff_t operator-(space_ptr end, space_ptr start) noexcept { return end.address_ - start.address_; }
  friend auto operator<=>(space_ptr, space_ptr) = default;

private:
  T* address_ = nullptr;
};

template <class T>
using global_ptr = space_ptr<T, address_space::global>;
template <class T>
using local_ptr = space_ptr<T, address_space::local>;

} // namespace reach
