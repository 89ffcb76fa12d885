// Histograms. Each group counts in local memory, and adds its counts to the whole at the end.
#pragma once

#include <reach/algorithm/assign.hpp>

#include <atomic>

namespace reach::inline REACH_BUILD {
namespace algorithm {

template <class T>
T add_atomically(T& counter, std::type_identity_t<T> amount) {
  return std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
}

template <class From, std::size_t Rank>
struct histogram_pass {
  using value = value_in<From>;
  /// Every byte gets a bin, wanted or not, which saves testing its range.
  static constexpr bool is_byte = sizeof(value) == 1;
  static constexpr unsigned counters = 8192;
  static constexpr unsigned on_host = 1024;
  static constexpr unsigned elsewhere = count_in<value>(32, 32);

  From from;
  runs<Rank, From::channels> all;
  std::size_t runs_per_group;
  std::size_t bins;
  std::uint64_t* counts;

  /// One array serves the host's version and the others', with room for the spare bin.
  static auto& local_counters() { return local<std::uint32_t[counters + 32]>(); }

  /// Calls `count(bin)`, with `spare` as the bin of an element that has none.
  template <class Mode>
  void for_each_bin(std::size_t first, std::size_t end, std::size_t step, auto spare, const auto& count) const {
    using index = decltype(spare);
    using wide = std::conditional_t<sizeof(value) <= sizeof(index), index, std::size_t>;
    for (std::size_t nth = first; nth < end; nth += step) {
      const auto next = all[nth];
      const Mode mode{next.count};
      auto block = fetch(from, next.start, all.step(), mode);
      const auto visit = [&](auto i) {
        const auto bin = static_cast<value>(block(i));
        if constexpr (is_byte)
          count(static_cast<unsigned char>(bin));
        else
          count(static_cast<index>(std::min<wide>(static_cast<wide>(bin), spare)));
      };
      if (next.count == Mode::size)
        Mode{Mode::size}.for_all(visit);
      else
        mode.for_valid(visit);
    }
  }

  template <class Mode, bool OnHost>
  void run(std::size_t group) const {
    const unsigned items = OnHost ? 1 : group_items;
    const unsigned item = OnHost ? 0 : static_cast<unsigned>(local_id());
    const std::size_t first = (group * runs_per_group) + item;
    const std::size_t end = std::min((group + 1) * runs_per_group, all.size());
    if (!is_byte && bins > counters) {
      for_each_bin<Mode>(first, end, items, bins, [&](std::size_t bin) {
        if (bin != bins)
          add_atomically(counts[bin], 1);
      });
      return;
    }
    // Each lane has its own copy of every bin, in its own bank, as far as there is room.
    constexpr unsigned most_copies = OnHost ? 1 : 32;
    auto& shared = local_counters();
    const auto spare = is_byte ? 256 : static_cast<unsigned>(bins);
    const unsigned copies = std::bit_floor(std::min(counters / spare, most_copies));
    for (unsigned i = item; i < (spare + 1) * copies; i += items)
      shared[i] = 0;
    if constexpr (!OnHost)
      barrier();
    std::uint32_t* const own = shared + (item & (copies - 1));
    for_each_bin<Mode>(first, end, items, spare, [&](unsigned bin) {
      if constexpr (OnHost)
        ++own[bin];
      else
        add_atomically(own[std::size_t{bin} * copies], 1);
    });
    if constexpr (!OnHost)
      barrier();
    const std::size_t wanted = std::min<std::size_t>(bins, is_byte && std::is_signed_v<value> ? 128 : spare);
    for (unsigned bin = item; bin < wanted; bin += items) {
      std::uint32_t total = 0;
      for (unsigned copy = 0; copy != copies; ++copy)
        total += shared[(bin * copies) + ((copy + item) & (copies - 1))];
      if (total != 0)
        add_atomically(counts[bin], total);
    }
  }
};

} // namespace algorithm

/// Sets `counts(b)` to the number of elements of `bin_numbers` that equal b. Other values are not counted.
template <nd::viewable To, nd::viewable From>
void histogram(queue& q, const To& counts, const From& bin_numbers) {
  static_assert(To::rank == 1, "the counts must have one axis");
  static_assert(std::integral<nd::value_t<From>>, "map the elements to the numbers of their bins first");
  const auto to = nd::as_slice(counts);
  const auto from = nd::as_slice(bin_numbers);
  algorithm::require_writable(to);
  if (to.empty())
    return;
  buffer<std::uint64_t> totals(q, to.size(), uninitialized);
  q.fill(totals, 0);
  if (!from.empty()) {
    using pass_type =
        algorithm::histogram_pass<typename decltype(from)::source_type, std::max<std::size_t>(From::rank, 1)>;
    const algorithm::runs all(algorithm::in_memory_order(from),
                              algorithm::is_host(q) ? pass_type::on_host : pass_type::elsewhere);
    // A few long turns for each compute unit, but none that could overflow a 32-bit counter.
    const std::size_t least = algorithm::is_host(q) ? 64 : 4 * algorithm::group_items;
    const std::size_t turns = std::size_t{q.device().info().compute_units} * 24;
    const std::size_t each =
        algorithm::bounded(algorithm::divide_up(all.size(), turns * least) * least, least, 1U << 21U);
    const pass_type pass{from.source(), all, each, to.size(), totals.data()};
    algorithm::for_each_group(q, algorithm::divide_up(all.size(), each), [pass](std::size_t group) {
      if (algorithm::in_host_image())
        pass.template run<algorithm::row<pass_type::on_host>, true>(group);
      else if constexpr (REACH_HAS_PLUGIN != 0)
        pass.template run<algorithm::lanes<pass_type::elsewhere>, false>(group);
    });
  }
  algorithm::copy_plainly(q, to, nd::view(totals));
}

} // namespace reach::inline REACH_BUILD
