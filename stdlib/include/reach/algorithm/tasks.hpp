// Cuts a shape into runs of neighbouring elements, and launches a task for each.
#pragma once

#include <reach/device/item.hpp>
#include <reach/nd/map.hpp>
#include <reach/runtime/buffer.hpp>

#include <bit>
#include <cstdint>

// Keeps the two builds of an algorithm apart, where one program links files built with and without the plugin.
#if REACH_HAS_PLUGIN
#define REACH_BUILD with_plugin
#else
#define REACH_BUILD without_plugin
#endif

/// Values stay in registers only if the loops over them are gone.
#define REACH_UNROLL _Pragma("GCC unroll 256")
#define REACH_KEEP_LOOP _Pragma("GCC unroll 1")

namespace reach::inline REACH_BUILD::algorithm {

using nd::geometry;
using nd::position;
using nd::detail::divide_up;
using nd::detail::fail;

/// The items in a group, on every device but the host.
inline constexpr unsigned group_items = 256;

/// A constant in each image, so that an image holds only its own strategy.
inline bool in_host_image() noexcept { return REACH_HAS_PLUGIN == 0 || current_target() == target::host; }
inline bool is_host(const queue& q) { return q.device().info().is_host != 0; }
inline bool is_ptx(const queue& q) { return q.device().id().starts_with("cuda"); }

constexpr std::size_t bounded(std::size_t value, std::size_t least, std::size_t most) {
  return std::min(std::max(value, least), most);
}

/// How many elements fill `bytes`, as a power of two from 1 to `most`.
template <class T>
constexpr unsigned count_in(std::size_t bytes, std::size_t most) {
  return static_cast<unsigned>(std::bit_floor(bounded(bytes / sizeof(T), 1, most)));
}

/// Divides numbers below 2^31 with a multiplication and a shift.
class divider {
public:
  divider() = default;
  explicit divider(std::size_t divisor)
      : shift_(static_cast<std::uint32_t>(std::bit_width(divisor - 1))),
        magic_(shift_ < 32 ? static_cast<std::uint32_t>((((1ULL << shift_) - divisor) << 32U) / divisor) + 1 : 0) {}

  [[nodiscard]] std::uint32_t divide(std::uint32_t number) const {
    return (static_cast<std::uint32_t>(std::uint64_t{number} * magic_ >> 32U) + number) >> shift_;
  }

private:
  std::uint32_t shift_ = 0;
  std::uint32_t magic_ = 1;
};

/// The same elements in the same order, with neighbouring axes made one wherever every channel allows it. The axes
/// that are left over come first, with extent 1.
template <std::size_t Rank, std::size_t Channels>
REACH_FOR_SIZE geometry<Rank, Channels> merged(const geometry<Rank, Channels>& map) {
  geometry<Rank, Channels> result{{}, {}, map.origin};
  result.sizes.fill(1);
  std::size_t to = Rank - 1;
  for (std::size_t d = Rank; d-- != 0;) {
    if (map.sizes[d] == 1)
      continue;
    if (result.sizes[to] != 1 && map.strides[d] != result.strides[to] * result.sizes[to])
      --to;
    if (result.sizes[to] == 1)
      result.strides[to] = map.strides[d];
    result.sizes[to] *= map.sizes[d];
  }
  return result;
}

/// Puts the axes with the greatest keys first, and keeps the order of equal ones.
template <std::size_t Rank, std::size_t Channels>
REACH_FOR_SIZE geometry<Rank, Channels> sorted(geometry<Rank, Channels> map, nd::shape<Rank> keys) {
  for (std::size_t next = 1; next < Rank; ++next) {
    for (std::size_t d = next; d != 0 && keys[d - 1] < keys[d]; --d) {
      std::swap(keys[d - 1], keys[d]);
      std::swap(map.sizes[d - 1], map.sizes[d]);
      std::swap(map.strides[d - 1], map.strides[d]);
    }
  }
  return map;
}

template <std::size_t Rank, std::size_t Channels>
auto with_an_axis(const geometry<Rank, Channels>& map) {
  if constexpr (Rank == 0)
    return map.around(geometry<1, Channels>{{1}});
  else
    return map;
}

/// A channel that is each element's row-major number.
template <std::size_t Rank>
geometry<Rank, 1> numbering(const nd::shape<Rank>& sizes) {
  return nd::view(static_cast<char*>(nullptr), sizes).geometry();
}

template <std::size_t Channels>
struct run {
  position<Channels> start;
  unsigned count;
};

/// A shape that is not empty, with its last axis cut into runs of `length` elements, in row-major order.
template <std::size_t Rank, std::size_t Channels>
class runs {
public:
  REACH_FOR_SIZE runs(geometry<Rank, Channels> map, unsigned length)
      : step_(map.strides.back()), length_(length),
        last_length_(static_cast<unsigned>((map.sizes.back() - 1) % length) + 1) {
    map.sizes.back() = divide_up(map.sizes.back(), length);
    map.strides.back() = step_ * length;
    map_ = map;
    size_ = nd::detail::product(map.sizes);
    is_small_ = size_ <= INT32_MAX;
    for (std::size_t d = Rank; d-- != 0;) {
      dividers_[d] = divider(map.sizes[d]);
      slowest_ = map.sizes[d] == 1 ? slowest_ : static_cast<unsigned>(d);
      for (const std::ptrdiff_t stride : map.strides[d].at)
        is_small_ &= stride == static_cast<std::int32_t>(stride);
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// From one element of a run to the next.
  [[nodiscard]] const position<Channels>& step() const { return step_; }

  run<Channels> operator[](std::size_t nth) const {
    return Rank > 1 && is_small_ ? locate(static_cast<std::uint32_t>(nth)) : locate(nth);
  }

private:
  template <class Index>
  [[nodiscard]] run<Channels> locate(Index nth) const {
    using signed_index = std::make_signed_t<Index>;
    run<Channels> found{map_.origin, length_};
    REACH_UNROLL
    for (std::size_t left = Rank; left != 0; --left) {
      const std::size_t d = left - 1;
      const bool is_slowest = d == 0 || d == slowest_;
      const auto size = static_cast<Index>(map_.sizes[d]);
      Index index = nth;
      if (!is_slowest) {
        nth = sizeof(Index) == 4 ? dividers_[d].divide(static_cast<std::uint32_t>(nth)) : nth / size;
        index -= nth * size;
      }
      if (d == Rank - 1 && index + 1 == size)
        found.count = last_length_;
      for (std::size_t k = 0; k != Channels; ++k)
        found.start.at[k] +=
            std::ptrdiff_t{static_cast<signed_index>(index)} * static_cast<signed_index>(map_.strides[d].at[k]);
      if (is_slowest)
        break;
    }
    return found;
  }

  geometry<Rank, Channels> map_;
  position<Channels> step_;
  std::array<divider, Rank> dividers_;
  std::size_t size_;
  unsigned length_;
  unsigned last_length_;
  unsigned slowest_ = Rank - 1;
  bool is_small_; ///< Whether 32 bits hold every index and stride, which halves a GPU's work.
};

/// Launches `count` groups that each call `body(group_id())`. On the host a group is one item, whose loops the
/// compiler vectorises.
template <class Body>
void for_each_group(queue& q, std::size_t count, const Body& body, unsigned items = group_items) {
  const unsigned size = is_host(q) ? 1 : items;
  q.launch(grid(count * size, size), [body] { body(group_id()); });
}

/// Calls `body(task, std::true_type())` on the host and `body(task, std::false_type())` elsewhere, where a task is an
/// item. `elements` is about how many one task handles.
template <class Body>
void for_each_task(queue& q, std::size_t count, std::size_t elements, const Body& body) {
  constexpr std::size_t host_batch_elements = 16384; // Less is not worth another thread.
  const std::size_t batch = is_host(q) ? divide_up(host_batch_elements, elements) : group_items;
  for_each_group(q, divide_up(count, batch), [body, count, batch](std::size_t group) {
    if (in_host_image()) {
      for (std::size_t task = group * batch, end = std::min(task + batch, count); task != end; ++task)
        body(task, std::true_type());
    } else if constexpr (REACH_HAS_PLUGIN != 0) {
      if (const std::size_t task = (group * group_items) + local_id(); task < count)
        body(task, std::false_type());
    }
  });
}

} // namespace reach::inline REACH_BUILD::algorithm
