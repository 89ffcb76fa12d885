// Reads and writes a run of elements at a time. `fetch` gives a block, whose call operator gives the run's elements.
#pragma once

#include <reach/algorithm/tasks.hpp>

namespace reach::inline REACH_BUILD::algorithm {

/// Up to `Size` elements in one GPU item's registers. Those past `count` repeat the last, which saves branches.
template <unsigned Size>
struct lanes {
  static constexpr unsigned size = Size;
  unsigned count;

  [[nodiscard]] unsigned clamp(unsigned i) const { return i < count ? i : count - 1; }
  void for_all(const auto& visit) const {
    REACH_UNROLL
    for (unsigned i = 0; i != Size; ++i)
      visit(i);
  }
  void for_valid(const auto& visit) const {
    for_all([&](unsigned i) {
      if (i == 0 || i < count)
        visit(i);
    });
  }
};

/// The same for elements that are far apart, so that neighbouring items take neighbouring ones.
template <unsigned Size>
struct apart : lanes<Size> {};

/// Exactly `Size` elements down a column, whose windows overlap.
template <unsigned Size>
struct strip {
  static constexpr unsigned size = Size;

  static unsigned clamp(unsigned i) { return i; }
  static void for_all(const auto& visit) { lanes<Size>{Size}.for_all(visit); }
  static void for_valid(const auto& visit) { for_all(visit); }
};

/// Up to `Size` elements for one loop of a CPU thread.
template <unsigned Size>
struct row {
  static constexpr unsigned size = Size;
  unsigned count;

  static std::size_t clamp(std::size_t i) { return i; }
  void for_all(const auto& visit) const {
    for (std::size_t i = 0, end = count; i != end; ++i)
      visit(i);
  }
  void for_valid(const auto& visit) const { for_all(visit); }
};

template <class OnHost, unsigned HostSize, unsigned Size>
using mode_for = std::conditional_t<OnHost::value, row<HostSize>, lanes<Size>>;

/// Whether several can move in one access.
template <class T>
concept packable = std::is_trivially_copyable_v<T> && std::is_trivially_default_constructible_v<T> &&
                   !std::is_volatile_v<T> && !std::is_array_v<T> && std::has_single_bit(sizeof(T)) && sizeof(T) <= 16;

template <class Pointer>
using element_of = std::remove_reference_t<decltype(std::declval<Pointer>()[0])>;

/// The bytes of a run, as the widest words that a GPU moves at once.
template <std::size_t Bytes>
struct words {
  static constexpr std::size_t width = std::min<std::size_t>(Bytes, 16);
  using part =
      std::conditional_t<width == 1, std::uint8_t, std::conditional_t<width == 2, std::uint16_t, std::uint32_t>>;
  using word [[gnu::vector_size(width), gnu::may_alias]] = part;
  word at[Bytes / width];

  static bool can_move(const void* address, std::ptrdiff_t step, bool is_full) {
    return is_full && step == 1 && reinterpret_cast<std::uintptr_t>(address) % width == 0;
  }
};

template <class T, unsigned Size>
struct value_block {
  std::remove_const_t<T> values[Size];

  T& operator()(std::size_t i) { return values[i]; }
};

/// Makes any stride look like 1, so that the loop which uses it is always vectorised.
template <class T, unsigned Size>
class row_block {
public:
  row_block(T* first, std::ptrdiff_t step, unsigned count) : first_(step == 1 ? first : gathered_) {
    if (step == 0)
      row<Size>{count}.for_all([&, value = *first](std::size_t i) { gathered_[i] = value; });
    else if (step == -1)
      row<Size>{count}.for_all([&](std::size_t i) { gathered_[i] = *(first - i); });
    else if (step != 1)
      row<Size>{count}.for_all([&](std::size_t i) { gathered_[i] = first[static_cast<std::ptrdiff_t>(i) * step]; });
  }
  row_block(const row_block&) = delete;
  row_block& operator=(const row_block&) = delete;
  ~row_block() = default;

  T& operator()(std::size_t i) const { return first_[i]; }

private:
  std::remove_const_t<T> gathered_[Size];
  T* first_;
};

/// Any source: each element is computed when it is asked for.
template <class Source, std::size_t Channels, class Mode>
auto fetch(const Source& source, const position<Channels>& start, const position<Channels>& step, Mode mode) {
  return [&source, start, step, mode](auto i) -> decltype(auto) { return source(start + (step * mode.clamp(i))); };
}

template <class Pointer, unsigned Size>
  requires packable<element_of<Pointer>>
auto fetch(const nd::memory_source<Pointer>& source, const position<1>& start, const position<1>& step,
           lanes<Size> mode) {
  using block = value_block<element_of<Pointer>, Size>;
  using bytes = words<sizeof(block)>;
  const auto* first = &source(start);
  // Both branches end in words, so that nothing waits for the load before the other operands' loads have started.
  bytes loaded;
  if (bytes::can_move(first, step.at[0], mode.count == Size)) {
    for (std::size_t i = 0; i != sizeof(bytes) / bytes::width; ++i)
      loaded.at[i] = reinterpret_cast<const bytes::word*>(first)[i];
  } else {
    block apart;
    mode.for_all([&](unsigned i) {
      apart.values[i] = *first;
      first += i + 1 < mode.count ? step.at[0] : 0;
    });
    loaded = std::bit_cast<bytes>(apart);
  }
  return std::bit_cast<block>(loaded);
}

template <class Pointer, unsigned Size>
  requires packable<element_of<Pointer>>
auto fetch(const nd::memory_source<Pointer>& source, const position<1>& start, const position<1>& step,
           row<Size> mode) {
  return row_block<element_of<Pointer>, Size>(&source(start), step.at[0], mode.count);
}

/// Windows that are small enough to keep in registers.
template <class Window>
concept small_window = Window::rank > 1 &&
                       Window::extents_type::is_static&& nd::detail::product(Window::extents_type::known) <= 81 &&
                       std::is_trivial_v<typename Window::value_type>;

/// Loads once what the windows of a strip cover. Loads that no window uses are optimised away.
template <class Window, unsigned Size>
class patch_block {
public:
  patch_block(const Window& window, const position<Window::channels>& start) {
    const auto map = window.geometry();
    nd::shape<Window::rank> covered = sizes;
    covered[0] += Size - 1;
    REACH_UNROLL
    for (std::size_t nth = 0; nth != std::size(values_); ++nth) {
      const auto index = nd::detail::unflatten(nth, covered);
      auto place = start;
      for (std::size_t d = 0; d != Window::rank; ++d)
        place += map.strides[d] * index[d];
      values_[nth] = window.source()(place);
    }
  }

  auto operator()(std::size_t i) const {
    using view = nd::slice<nd::memory_source<const value*>, typename Window::extents_type, nd::layout::contiguous>;
    return view({values_ + (i * layer)}, {sizes});
  }

private:
  using value = Window::value_type;
  static constexpr auto sizes = Window::extents_type::known;
  static constexpr std::size_t layer = nd::detail::product(sizes) / sizes[0];
  value values_[layer * (sizes[0] + Size - 1)];
};

template <class Source>
inline constexpr bool has_windows = false;
template <class Window>
inline constexpr bool has_windows<nd::detail::nested_source<Window>> = Window::rank > 1;
template <class Function, class... Sources>
inline constexpr bool has_windows<nd::detail::mapped_source<Function, Sources...>> = (has_windows<Sources> || ...);

/// Whether `step` moves every small window by one of its own rows, which a strip relies on.
template <class Source, std::size_t Channels>
bool slides(const Source& /*source*/, const position<Channels>& /*step*/) {
  return true;
}
template <small_window Window, std::size_t Channels>
bool slides(const nd::detail::nested_source<Window>& source, const position<Channels>& step) {
  return source.inner.geometry().strides[0] == step;
}
template <class Function, class... Sources, std::size_t Channels>
bool slides(const nd::detail::mapped_source<Function, Sources...>& source, const position<Channels>& step) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return (slides(nd::detail::nth<I>(source.sources), source.template share<I>(step)) && ...);
  }(std::index_sequence_for<Sources...>());
}

template <class Function, class... Blocks>
struct mapped_block {
  const Function& function;
  nd::detail::operands<Blocks...> blocks;

  using reference = nd::detail::mapped_t<Function, std::invoke_result_t<Blocks&, unsigned>...>;
  reference operator()(auto i) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> reference {
      return function(nd::detail::nth<I>(blocks)(i)...);
    }(std::index_sequence_for<Blocks...>());
  }
};

template <class Function, class... Sources, std::size_t Channels, class Mode>
auto fetch(const nd::detail::mapped_source<Function, Sources...>& source, const position<Channels>& start,
           const position<Channels>& step, Mode mode) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    const auto operand = [&]<std::size_t Index>(std::integral_constant<std::size_t, Index>) {
      return fetch(nd::detail::nth<Index>(source.sources), source.template share<Index>(start),
                   source.template share<Index>(step), mode);
    };
    return mapped_block<Function, decltype(operand(nd::fixed<I>))...>{source.function, {{operand(nd::fixed<I>)}...}};
  }(std::index_sequence_for<Sources...>());
}

/// A patch's windows are of another type, so it serves only a function that takes any.
template <class Function, small_window Window, std::size_t Channels, unsigned Size>
  requires std::is_invocable_r_v<std::invoke_result_t<const Function&, Window>, const Function&,
                                 std::invoke_result_t<patch_block<Window, Size>, unsigned>>
auto fetch(const nd::detail::mapped_source<Function, nd::detail::nested_source<Window>>& source,
           const position<Channels>& start, const position<Channels>& /*step*/, strip<Size> /*mode*/) {
  using patch = patch_block<Window, Size>;
  return mapped_block<Function, patch>{source.function, {{patch(nd::detail::nth<0>(source.sources).inner, start)}}};
}

template <class Source>
using value_in = nd::slice<Source, nd::extents<>, nd::layout::universal>::value_type;

/// Writes `value(i)` to each element of a run. All are computed first where that allows wider accesses, since the
/// compiler must otherwise assume that a store changes what is read next.
template <class Source, std::size_t Channels, class Mode, class Value>
void store(const Source& to, const position<Channels>& start, const position<Channels>& step, Mode mode,
           Value&& value) {
  using element = value_in<Source>;
  if constexpr (!packable<element>) {
    mode.for_valid([&](auto i) { to(start + (step * i)) = static_cast<element>(value(i)); });
  } else {
    value_block<element, Mode::size> results;
    mode.for_all([&](auto i) { results(i) = static_cast<element>(value(i)); });
    if constexpr (requires { to.pointer; } && std::same_as<Mode, row<Mode::size>>) {
      if (step.at[0] == 1) {
        mode.for_all([&, first = &to(start)](std::size_t i) { first[i] = results(i); });
        return;
      }
    } else if constexpr (requires { to.pointer; } && std::same_as<Mode, lanes<Mode::size>>) {
      using bytes = words<sizeof results>;
      if (bytes::can_move(&to(start), step.at[0], mode.count == Mode::size)) {
        const auto packed = std::bit_cast<bytes>(results);
        for (std::size_t i = 0; i != sizeof(bytes) / bytes::width; ++i)
          reinterpret_cast<bytes::word*>(&to(start))[i] = packed.at[i];
        return;
      }
    }
    const Source kept = to; // Copies, which the stores cannot change.
    mode.for_valid([&, start, step](auto i) { kept(start + (step * i)) = results(i); });
  }
}

} // namespace reach::inline REACH_BUILD::algorithm
