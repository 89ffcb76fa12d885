// The memory behind a view, which says whether two views overlap and in what order to visit the axes.
#pragma once

#include <reach/algorithm/tasks.hpp>

#include <vector>

namespace reach::inline REACH_BUILD::algorithm {

class footprint {
public:
  static constexpr std::size_t max_rank = 16;

  template <class Source, std::size_t Rank, std::size_t Channels>
  REACH_FOR_SIZE footprint(const Source& source, const geometry<Rank, Channels>& map) {
    add(source, map, true);
  }
  explicit footprint(const auto& view) : footprint(view.source(), view.geometry()) {}

  /// Whether writing this may change what `other` reads. With `same_index_is_safe`, it does not count where each
  /// element is read only for the index that it is written at.
  [[nodiscard]] REACH_FOR_SIZE bool overlaps(const footprint& other, bool same_index_is_safe) const {
    bool found = false;
    for (const region& written : regions_) {
      for (const region& read : other.regions_)
        found |= written.meets(read) && !(same_index_is_safe && written.has_elements_of(read));
    }
    return found;
  }

  /// The bytes that one step along each axis moves, summed over the operands, each counting for at most `limit`.
  template <std::size_t Rank>
  [[nodiscard]] REACH_FOR_SIZE nd::shape<Rank> distances(std::size_t limit = nd::dynamic) const {
    nd::shape<Rank> sums{};
    for (const region& each : regions_) {
      for (std::size_t d = 0; each.is_strided && d != Rank; ++d)
        sums[d] += std::min(each.distance(d), limit);
    }
    return sums;
  }

  /// An axis along which some operand has its elements closer than along `axis`; otherwise `axis`.
  [[nodiscard]] REACH_FOR_SIZE std::size_t closer_axis(std::size_t axis) const {
    for (const region& each : regions_) {
      std::size_t best = axis;
      for (std::size_t d = 0; each.is_strided && d != max_rank; ++d)
        best = each.distance(d) != 0 && each.distance(d) < each.distance(best) ? d : best;
      if (best != axis)
        return best;
    }
    return axis;
  }

private:
  struct region {
    std::uintptr_t pointer = 0;
    std::uintptr_t origin = 0;
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
    std::size_t element_bytes = 0; ///< 0 if all that is known is a word which may be a pointer.
    bool is_strided = false;       ///< Whether `strides` are those of the whole view's axes.
    std::array<std::ptrdiff_t, max_rank> strides{};

    [[nodiscard]] std::size_t distance(std::size_t d) const {
      return static_cast<std::size_t>(strides[d] < 0 ? -strides[d] : strides[d]);
    }
    [[nodiscard]] bool meets(const region& other) const {
      if (element_bytes == 0 || other.element_bytes == 0)
        return std::min(pointer, low) < other.high && std::min(other.pointer, other.low) < high;
      return low < other.high && other.low < high;
    }
    [[nodiscard]] bool has_elements_of(const region& other) const {
      return is_strided && other.is_strided && origin == other.origin && element_bytes == other.element_bytes &&
             strides == other.strides;
    }
  };

  template <class Pointer, std::size_t Rank>
  REACH_FOR_SIZE void add(const nd::memory_source<Pointer>& source, const geometry<Rank, 1>& map, bool is_strided) {
    static_assert(Rank <= max_rank, "algorithms take views of at most 16 axes");
    if (nd::detail::product(map.sizes) == 0)
      return;
    constexpr std::ptrdiff_t bytes = sizeof(source.pointer[0]);
    region found{
        .pointer = std::bit_cast<std::uintptr_t>(source.pointer), .element_bytes = bytes, .is_strided = is_strided};
    found.low = found.origin = found.pointer + static_cast<std::uintptr_t>(map.origin.at[0] * bytes);
    found.high = found.origin + bytes;
    for (std::size_t d = 0; d != Rank; ++d) {
      found.strides[d] = map.sizes[d] == 1 ? 0 : map.strides[d].at[0] * bytes;
      (found.strides[d] < 0 ? found.low : found.high) +=
          static_cast<std::uintptr_t>(found.strides[d]) * (map.sizes[d] - 1);
    }
    regions_.push_back(found);
  }

  template <class Function, class... Sources, std::size_t Rank, std::size_t Channels>
  REACH_FOR_SIZE void add(const nd::detail::mapped_source<Function, Sources...>& source,
                          const geometry<Rank, Channels>& map, bool is_strided) {
    using mapped = nd::detail::mapped_source<Function, Sources...>;
    add_object(source.function);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (add(nd::detail::nth<I>(source.sources), map.template channels<mapped::first_channel(I), Sources::channels>(),
           is_strided),
       ...);
    }(std::index_sequence_for<Sources...>());
  }

  template <class Inner, std::size_t Rank, std::size_t Channels>
  REACH_FOR_SIZE void add(const nd::detail::nested_source<Inner>& source, const geometry<Rank, Channels>& map,
                          bool /*is_strided*/) {
    add(source.inner.source(), map.around(source.inner.geometry()), false);
  }

  template <class Function, std::size_t Arity, std::size_t Rank, std::size_t Channels>
  REACH_FOR_SIZE void add(const nd::detail::function_source<Function, Arity>& source,
                          const geometry<Rank, Channels>& /*map*/, bool /*is_strided*/) {
    add_object(source.function);
  }

  template <class Source, std::size_t Rank, std::size_t Channels>
  REACH_FOR_SIZE void add(const Source& source, const geometry<Rank, Channels>& /*map*/, bool /*is_strided*/) {
    add_object(source);
  }

  /// A lambda cannot say what it captured, so each of its words counts as a pointer. A false alarm costs only a copy.
  template <class Object>
  REACH_FOR_SIZE void add_object(const Object& object) {
    const auto add_view = [this](const auto& view) {
      const auto whole = nd::as_slice(view);
      this->add(whole.source(), whole.geometry(), false);
    };
    if constexpr (requires { object.for_each_view(add_view); }) {
      object.for_each_view(add_view);
    } else if constexpr (alignof(Object) >= alignof(void*)) {
      constexpr std::uintptr_t least_address = 1U << 16U;
      for (std::size_t at = 0; at != sizeof(Object); at += sizeof(void*)) {
        std::uintptr_t word = 0;
        __builtin_memcpy(&word, reinterpret_cast<const char*>(&object) + at, sizeof word);
        if (word >= least_address)
          regions_.push_back({.pointer = word, .low = word, .high = word + 1});
      }
    }
  }

  std::vector<region> regions_;
};

/// A view's geometry, for work that may visit the elements in any order.
template <class View>
auto in_memory_order(const View& view) {
  const auto map = with_an_axis(view.geometry());
  return merged(sorted(map, footprint(view.source(), map).template distances<std::max<std::size_t>(View::rank, 1)>()));
}

/// Refuses what cannot be a destination.
template <class View>
REACH_FOR_SIZE void require_writable(const View& view) {
  using reference = View::reference;
  static_assert(std::is_assignable_v<reference, typename View::value_type> &&
                    !std::same_as<reference, typename View::value_type>,
                "the destination's elements cannot be written");
  const auto map = view.geometry();
  for (std::size_t d = 0; d != View::rank; ++d) {
    if (map.sizes[d] > 1 && !view.empty() && map.strides[d] == position<View::channels>())
      fail("cannot write to a view of shape ", map.sizes, " that repeats its elements along axis ", d);
  }
}

} // namespace reach::inline REACH_BUILD::algorithm
