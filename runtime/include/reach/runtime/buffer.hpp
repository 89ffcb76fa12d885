#pragma once

#include <reach/runtime/queue.hpp>

#include <concepts>
#include <cstddef>
#include <utility>

namespace reach {

enum class memory : unsigned char {
  device = REACH_MEMORY_DEVICE,   ///< For kernels and copies only.
  pinned = REACH_MEMORY_PINNED,   ///< Host memory that kernels and asynchronous copies can use.
  unified = REACH_MEMORY_UNIFIED, ///< Moves to whichever of the host and the device uses it.
};

inline constexpr struct uninitialized_t {
} uninitialized;

/// An array that kernels can use. Elements are copied as bytes and never destroyed. It is safe to destroy a buffer
/// while queued work still uses it.
template <class T>
class buffer {
  static_assert(alignof(T) <= 256, "buffers are aligned to 256 bytes");

public:
  using value_type = T;

  buffer() = default;

  /// `count` value-initialised elements.
  buffer(queue& on, std::integral auto count, memory kind = memory::device) : size_(checked(count)) {
    const T element = T();
    handle_ = owner(reach_buffer_create_filled, on.handle(), &element, sizeof(T), size_, to_c(kind));
  }

  /// `count` elements of no particular value. It does not wait, so the buffer's first use must be on `on`.
  buffer(queue& on, std::integral auto count, uninitialized_t /*tag*/, memory kind = memory::device)
      : size_(checked(count)), handle_(reach_buffer_create, on.handle(), size_ * sizeof(T), to_c(kind)) {}

  /// A copy of a contiguous range.
  template <class Range>
    requires requires(const Range& range) {
      { *std::data(range) } -> std::convertible_to<const T&>;
      static_cast<const T*>(std::data(range));
    }
  buffer(queue& on, const Range& elements, memory kind = memory::device)
      : size_(std::size(elements)),
        handle_(reach_buffer_create_from, on.handle(), std::data(elements), size_ * sizeof(T), to_c(kind)) {
    static_assert(sizeof(*std::data(elements)) == sizeof(T), "the range's elements must be of the buffer's type");
  }

  /// Memory that the device can use and that someone else owns. The destructor waits for the device's queues, so that
  /// the owner can then free it.
  static buffer wrap(device on, T* data, std::size_t count) {
    buffer wrapped;
    wrapped.size_ = checked(count);
    wrapped.handle_ = owner(reach_buffer_wrap, on.handle(), data, count * sizeof(T));
    return wrapped;
  }

  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  buffer(buffer&& other) noexcept : size_(std::exchange(other.size_, 0)), handle_(std::move(other.handle_)) {}
  buffer& operator=(buffer&& other) noexcept {
    size_ = std::exchange(other.size_, 0);
    handle_ = std::move(other.handle_);
    return *this;
  }
  ~buffer() = default;

  /// The address for kernels. The host may use it too, after a wait, if the memory is pinned or unified.
  [[nodiscard]] T* data() noexcept { return static_cast<T*>(reach_buffer_data(handle_.get())); }
  [[nodiscard]] const T* data() const noexcept { return static_cast<const T*>(reach_buffer_data(handle_.get())); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

private:
  using owner = detail::handle<reach_buffer, reach_buffer_destroy>;

  static reach_memory to_c(memory kind) { return static_cast<reach_memory>(kind); }

  static std::size_t checked(std::integral auto count) {
    constexpr std::size_t limit = static_cast<std::size_t>(-1) / sizeof(T);
    const std::size_t size = detail::to_size(count, "a buffer's size");
    if (size > limit)
      detail::raise(
          error("cannot allocate " + std::to_string(size) + " elements: the limit is " + std::to_string(limit)));
    return size;
  }

  std::size_t size_ = 0;
  owner handle_;
};

template <class Range, class... Kind>
buffer(queue&, const Range& elements, Kind...) -> buffer<std::remove_cvref_t<decltype(*std::data(elements))>>;

} // namespace reach
