#pragma once

#include <reach/runtime/error.hpp>

#include <utility>

namespace reach::detail {

/// Owns an object of the C interface. It stands in for std::unique_ptr, whose header is slow to compile.
template <class T, void (*Destroy)(T*)>
class handle {
public:
  handle() = default;

  /// Calls `create(arguments..., &object)`.
  template <class Create, class... Arguments>
  explicit handle(Create* create, Arguments... arguments) {
    check(create(arguments..., &object_));
  }

  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;
  handle(handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  handle& operator=(handle&& other) noexcept {
    handle old(std::move(other));
    std::swap(object_, old.object_);
    return *this;
  }
  ~handle() { Destroy(object_); }

  [[nodiscard]] T* get() const noexcept { return object_; }

private:
  T* object_ = nullptr;
};

} // namespace reach::detail
