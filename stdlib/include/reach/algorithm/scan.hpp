// Scans. A first pass finds each tile's total and a second scans the tiles, which groups the operands the same way on
// every run. Small integers, for which grouping cannot matter, take one pass on NVIDIA GPUs.
#pragma once

#include <reach/algorithm/reduce.hpp>
#include <reach/device/group.hpp>

#include <atomic>

namespace reach::inline REACH_BUILD {
namespace algorithm {

template <class T>
struct maybe {
  T value{};
  bool is_set = false;

  [[nodiscard]] T before(const T& later, const auto& combine) const { return is_set ? combine(value, later) : later; }
};

template <class T>
concept fits_status_word = std::integral<T> && sizeof(T) <= 4;

/// Publishes a tile's total and returns the combination of all earlier tiles'. One full sub-group calls it. Each word
/// holds a state and a value, so no fence is needed.
template <class T, class Combine>
T look_back(std::uint64_t* words, std::size_t tile, const T& total,
            const Combine& combine) { // NOLINT(readability-non-const-parameter)
  constexpr std::uint64_t own_total = 1ULL << 32U;
  constexpr std::uint64_t running_total = 2ULL << 32U;
  const unsigned lane = subgroup_lane();
  const auto publish = [&](std::uint64_t state, T value) {
    if (lane == 0)
      std::atomic_ref(words[tile]).store(state | static_cast<std::uint32_t>(value), std::memory_order_relaxed);
  };
  maybe<T> earlier;
  if (tile != 0)
    publish(own_total, total);
  for (std::size_t end = tile; end != 0; end -= subgroup_size()) {
    const std::atomic_ref watched(words[end > lane ? end - 1 - lane : 0]);
    std::uint64_t word = 0;
    do {
      word = watched.load(std::memory_order_relaxed);
    } while (subgroup_ballot(word == 0) != 0);
    const std::uint64_t complete = subgroup_ballot(word >= running_total);
    const T through_lane =
        reach::detail::scan_first_lanes(static_cast<T>(static_cast<std::uint32_t>(word)), subgroup_size(),
                                        [&](T later, T sooner) { return combine(sooner, later); });
    const T found = subgroup_shuffle(through_lane, complete != 0 ? static_cast<unsigned>(std::countr_zero(complete))
                                                                 : subgroup_size() - 1);
    earlier = {earlier.is_set ? combine(found, earlier.value) : found, true};
    if (complete != 0)
      break;
  }
  publish(running_total, earlier.before(total, combine));
  return earlier.value;
}

template <class Job, class Combine>
struct scan_pass {
  using T = Combine::type;
  /// Odd, so that items which each walk their own stretch of local memory never meet in a bank. A tile is nearly as
  /// large as every GPU allows, since a sub-group's worth of tiles finishes for each trip of look_back to memory.
  static constexpr unsigned per_item = (bounded(176 / sizeof(T), 1, 44) - 1) | 1U;
  static constexpr unsigned group_tile = group_items * per_item;
  static constexpr std::size_t host_tile = 65536;

  Job job;
  Combine combine;
  geometry<1, Job::channels> line;
  maybe<T> initial; ///< Set in an exclusive scan, and only there.
  bool finds_totals = false;
  T* totals = nullptr; ///< Each tile's own after the first pass, and running ones in the second.
  std::uint64_t* status_words = nullptr;

  [[nodiscard]] auto place(std::size_t nth) const { return line.origin + (line.strides[0] * nth); }
  [[nodiscard]] auto read(std::size_t first, auto mode) const {
    return fetch(job.from, Job::read(place(first)), Job::read(line.strides[0]), mode);
  }
  void write(std::size_t first, auto mode, auto& values) const {
    store(job.to, Job::written(place(first)), Job::written(line.strides[0]), mode, values);
  }

  [[nodiscard]] maybe<T> with_initial(const maybe<T>& earlier) const {
    return earlier.is_set ? maybe<T>{initial.before(earlier.value, combine), true} : initial;
  }
  [[nodiscard]] maybe<T> before_tile(std::size_t tile) const {
    return tile == 0 ? initial : with_initial({totals[tile - 1], true});
  }

  void on_host(std::size_t tile) const {
    constexpr unsigned length = host_run<T>;
    const std::size_t end = std::min((tile + 1) * host_tile, line.sizes[0]);
    maybe<T> carry = finds_totals ? maybe<T>() : before_tile(tile);
    for (std::size_t first = tile * host_tile; first < end; first += length) {
      const row<length> mode{static_cast<unsigned>(std::min<std::size_t>(length, end - first))};
      auto block = read(first, mode);
      if (finds_totals) {
        carry = {carry.before(fold(combine, block, mode), combine), true};
        continue;
      }
      value_block<T, length + 1> running; // Shifted by one, which makes it the exclusive scan.
      running(0) = carry.value;
      T total = running(1) = carry.before(static_cast<T>(block(std::size_t{0})), combine);
      for (std::size_t i = 1; i < mode.count; ++i)
        running(i + 1) = total = combine(total, static_cast<T>(block(i)));
      carry = {total, true};
      const auto result = [from = running.values + (initial.is_set ? 0 : 1)](std::size_t i) { return from[i]; };
      write(first, mode, result);
    }
    if (finds_totals)
      totals[tile] = carry.value;
  }

  /// The tile passes through local memory, where each item has a stretch of neighbours. What lies past the end
  /// repeats the last element, which can change only results that nobody keeps.
  void in_group(std::size_t tile) const {
    auto& staged = local<T[group_tile]>();
    const auto item = static_cast<unsigned>(local_id());
    const auto start = place(tile * group_tile);
    const auto present = static_cast<unsigned>(std::min<std::size_t>(group_tile, line.sizes[0] - (tile * group_tile)));
    strip<per_item>::for_all([&](unsigned k) {
      const unsigned nth = item + (k * group_items);
      staged[nth] = static_cast<T>(job.from(Job::read(start + (line.strides[0] * std::min(nth, present - 1)))));
    });
    barrier();
    T* const own = staged + (item * per_item);
    const T through_lane = subgroup_inclusive_scan(
        fold(combine, [own](unsigned k) { return own[k]; }, lanes<per_item>{per_item}), combine);
    const T before_lane = subgroup_shuffle(through_lane, (subgroup_lane() + subgroup_size() - 1) % subgroup_size());
    const auto subgroups = reach::detail::scan_subgroups(through_lane, combine);
    if (finds_totals) {
      if (item == 0)
        totals[tile] = subgroups.total;
      return;
    }

    maybe<T> running = before_group(tile, subgroups.total);
    if (subgroup_id() != 0)
      running = {running.before(subgroups.before, combine), true};
    if (subgroup_lane() != 0)
      running = {running.before(before_lane, combine), true};
    strip<per_item>::for_all([&](unsigned k) {
      const T through = running.before(own[k], combine);
      own[k] = initial.is_set ? running.value : through;
      running = {through, true};
    });
    barrier();
    strip<per_item>::for_all([&](unsigned k) {
      if (const unsigned nth = item + (k * group_items); nth < present)
        job.to(Job::written(start + (line.strides[0] * nth))) = staged[nth];
    });
  }

  [[nodiscard]] maybe<T> before_group(std::size_t tile, [[maybe_unused]] const T& total) const {
    if constexpr (fits_status_word<T>) {
      if (current_target() == target::ptx) {
        const T earlier = group_broadcast(subgroup_id() == 0 ? look_back(status_words, tile, total, combine) : total);
        return with_initial({earlier, tile != 0});
      }
    }
    return before_tile(tile);
  }
};

/// Scans views of one axis that do not overlap, or are the same.
template <class To, class From, class Combine>
REACH_FOR_SIZE void scan_line(queue& q, const To& to, const From& from, const Combine& combine,
                              const maybe<typename Combine::type>& initial) {
  using T = Combine::type;
  using pass_type = scan_pass<decltype(assignment_of(to, from)), Combine>;
  pass_type pass{assignment_of(to, from), combine, to.geometry().beside(from.geometry()), initial};
  const std::size_t tiles = divide_up(from.size(), is_host(q) ? pass_type::host_tile : pass_type::group_tile);
  const auto launch = [&](std::size_t groups) {
    for_each_group(q, groups, [pass](std::size_t tile) {
      if (in_host_image())
        pass.on_host(tile);
      else if constexpr (REACH_HAS_PLUGIN != 0)
        pass.in_group(tile);
    });
  };
  buffer<std::uint64_t> status_words;
  buffer<T> totals;
  if (fits_status_word<T> && is_ptx(q) && tiles != 0) {
    status_words = buffer<std::uint64_t>(q, tiles, uninitialized);
    q.fill(status_words, 0);
    pass.status_words = status_words.data();
  } else if (tiles > 1) {
    totals = buffer<T>(q, tiles - 1, uninitialized);
    pass.totals = totals.data();
    pass.finds_totals = true;
    launch(tiles - 1);
    pass.finds_totals = false;
    scan_line(q, nd::view(totals), nd::view(totals), combine, {});
  }
  launch(tiles);
}

template <class T, class To, class From, class Operation>
void scan(queue& q, const To& to, const From& from, const Operation& operation, const maybe<T>& initial) {
  nd::detail::require_same_shape("a scan", to.shape(), from.shape());
  write_safely(q, to, footprint(to).overlaps(footprint(from), true), [&](const auto& target) {
    scan_line(q, nd::flattened(target), nd::flattened(from), combiner<T, Operation>{operation}, initial);
  });
}

} // namespace algorithm

/// Sets each element of `destination` to the combination of those of `source` up to and including it, in row-major
/// order and in the destination's element type.
template <nd::viewable To, nd::viewable From, class Operation = sum_of>
void inclusive_scan(queue& q, const To& destination, const From& source, Operation operation = {}) {
  algorithm::scan<nd::value_t<To>>(q, nd::as_slice(destination), nd::as_slice(source), operation, {});
}

/// The same for `initial` and the elements before it.
template <nd::viewable To, nd::viewable From, class Operation = sum_of>
void exclusive_scan(queue& q, const To& destination, const From& source, const nd::value_t<To>& initial = {},
                    Operation operation = {}) {
  algorithm::scan<nd::value_t<To>>(q, nd::as_slice(destination), nd::as_slice(source), operation, {initial, true});
}

} // namespace reach::inline REACH_BUILD
