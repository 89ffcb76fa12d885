// One pass of a radix sort: count each tile's digits, scan the counts, and move the keys to their places.
#pragma once

#include <reach/algorithm/histogram.hpp>
#include <reach/algorithm/scan.hpp>

#include <limits>

namespace reach::inline REACH_BUILD::algorithm {

template <class Key>
concept radix_key =
    std::numeric_limits<Key>::is_specialized && std::is_convertible_v<Key, double> && packable<Key> && sizeof(Key) <= 8;

/// An unsigned number that is in the order of the keys. The two zeros are equal, and NaNs come last.
template <radix_key Key>
auto ordered_bits(Key key) {
  using bits =
      std::conditional_t<sizeof(Key) == 8, std::uint64_t,
                         std::conditional_t<sizeof(Key) == 4, std::uint32_t,
                                            std::conditional_t<sizeof(Key) == 2, std::uint16_t, std::uint8_t>>>;
  constexpr bits sign = bits{1} << ((8 * sizeof(Key)) - 1);
  const auto raw = std::bit_cast<bits>(key);
  if constexpr (std::numeric_limits<Key>::is_integer) {
    return static_cast<bits>(std::is_signed_v<Key> ? raw ^ sign : raw);
  } else {
    const auto size = static_cast<bits>(raw & ~sign);
    const bool is_nan = size > std::bit_cast<bits>(std::numeric_limits<Key>::infinity());
    return static_cast<bits>(is_nan ? ~bits{0} : raw == size ? sign + size : sign - size);
  }
}

/// The keys of a sort, and their values unless `Value` is void.
template <class Key, class Value>
struct records {
  Key* keys;
  Value* values;

  void move_value([[maybe_unused]] std::size_t to, [[maybe_unused]] const records& from,
                  [[maybe_unused]] std::size_t index) const {
    if constexpr (!std::is_void_v<Value>)
      values[to] = from.values[index];
  }
};

template <class Key, class Value>
struct radix_pass {
  static constexpr unsigned digits = 256;
  static constexpr unsigned per_item = count_in<Key>(64, 16);
  static constexpr unsigned most_subgroups = 8;
  static constexpr std::size_t host_tile = 1U << 17U;

  records<Key, Value> from, to;
  std::size_t size, tiles;
  unsigned shift;
  std::uint32_t* table; ///< For each digit, a count for each tile; once scanned, where those keys go.

  /// Sub-groups have one lane on SPIR-V, and at least 32 on GPUs.
  static unsigned items_on(bool is_spirv) { return is_spirv ? most_subgroups : group_items; }
  static unsigned items() { return items_on(current_target() == target::spirv); }

  [[nodiscard]] unsigned digit_of(Key key) const { return static_cast<unsigned>(ordered_bits(key) >> shift) % digits; }
  [[nodiscard]] std::uint32_t& entry(unsigned digit, std::size_t tile) const { return table[(digit * tiles) + tile]; }

  static void for_each_digit(const auto& visit) {
    for (unsigned nth = 0; nth != digits / items(); ++nth)
      visit((static_cast<unsigned>(local_id()) * (digits / items())) + nth);
  }

  void count(std::size_t tile) const {
    if (in_host_image()) {
      std::uint32_t counts[digits] = {};
      for (std::size_t i = tile * host_tile, end = std::min(i + host_tile, size); i != end; ++i)
        ++counts[digit_of(from.keys[i])];
      for (unsigned digit = 0; digit != digits; ++digit)
        entry(digit, tile) = counts[digit];
      return;
    }
    auto& counts = local<std::uint32_t[digits]>();
    const std::size_t first = tile * items() * per_item;
    const auto present = static_cast<unsigned>(std::min<std::size_t>(size - first, items() * per_item));
    const auto index_of = [](unsigned k) { return static_cast<unsigned>(local_id()) + (k * items()); };
    Key keys[per_item];
    strip<per_item>::for_all([&](unsigned k) { keys[k] = from.keys[first + std::min(index_of(k), present - 1)]; });
    for_each_digit([&](unsigned digit) { counts[digit] = 0; });
    barrier();
    strip<per_item>::for_all([&](unsigned k) {
      if (index_of(k) < present)
        add_atomically(counts[digit_of(keys[k])], 1);
    });
    barrier();
    for_each_digit([&](unsigned digit) { entry(digit, tile) = counts[digit]; });
  }

  void move_on_host(std::size_t tile) const {
    const radix_pass pass = *this; // A copy, which the stores cannot change.
    std::uint32_t next[digits];
    for (unsigned digit = 0; digit != digits; ++digit)
      next[digit] = entry(digit, tile);
    for (std::size_t i = tile * host_tile, end = std::min(i + host_tile, size); i != end; ++i) {
      const Key key = pass.from.keys[i];
      const std::uint32_t place = next[pass.digit_of(key)]++;
      pass.to.keys[place] = key;
      pass.to.move_value(place, pass.from, i);
    }
  }

  /// How many earlier keys of this sub-group have the digit. The lanes that share it find each other bit by bit.
  template <class Mask>
  static unsigned rank_in_subgroup(unsigned digit, std::uint16_t* counts) {
    auto peers = static_cast<Mask>(subgroup_ballot(true));
    strip<8>::for_all([&](unsigned bit) {
      const bool is_set = (digit & (1U << bit)) != 0;
      peers &= static_cast<Mask>(subgroup_ballot(is_set)) ^ (is_set ? Mask{0} : ~Mask{0});
    });
    const auto lower =
        static_cast<unsigned>(std::popcount(static_cast<Mask>(peers & ((Mask{1} << subgroup_lane()) - 1))));
    // Only the first peer touches the counter, and the shuffle orders that before the next key's access.
    volatile std::uint16_t& counter = counts[digit];
    unsigned before = 0;
    if (lower == 0) {
      before = counter;
      counter = static_cast<std::uint16_t>(before + static_cast<unsigned>(std::popcount(peers)));
    }
    return subgroup_shuffle(before, static_cast<unsigned>(std::countr_zero(peers))) + lower;
  }

  /// Sorts the tile in local memory first, so that keys with one digit leave together.
  void move_in_group(std::size_t tile) const {
    auto& counts = local<std::uint16_t[most_subgroups][digits]>();
    auto& offsets = local<std::uint32_t[digits]>();
    auto& staged = local<Key[group_items * per_item]>();
    auto& origins = local<std::uint16_t[std::is_void_v<Value> ? 1 : group_items * per_item]>();
    const unsigned width = std::min(subgroup_size(), items());
    const std::size_t first = tile * items() * per_item;
    const auto present = static_cast<unsigned>(std::min<std::size_t>(size - first, items() * per_item));
    const auto index_of = [&](unsigned k) { return (((subgroup_id() * per_item) + k) * width) + subgroup_lane(); };

    // What lies past the end takes the last digit, and so stays at the end.
    Key keys[per_item];
    unsigned ranks[per_item];
    const auto digit_at = [&](unsigned k) { return index_of(k) < present ? digit_of(keys[k]) : digits - 1; };
    strip<per_item>::for_all([&](unsigned k) { keys[k] = from.keys[first + std::min(index_of(k), present - 1)]; });
    for_each_digit([&](unsigned digit) {
      offsets[digit] = entry(digit, tile);
      strip<most_subgroups>::for_all([&](unsigned subgroup) { counts[subgroup][digit] = 0; });
    });
    barrier();
    strip<per_item>::for_all([&](unsigned k) {
      ranks[k] = subgroup_size() <= 32 ? rank_in_subgroup<std::uint32_t>(digit_at(k), counts[subgroup_id()])
                                       : rank_in_subgroup<std::uint64_t>(digit_at(k), counts[subgroup_id()]);
    });
    barrier();

    unsigned own = 0;
    for_each_digit([&](unsigned digit) {
      strip<most_subgroups>::for_all([&](unsigned subgroup) { own += counts[subgroup][digit]; });
    });
    const unsigned through_lane = reach::detail::scan_first_lanes(own, width, sum_of());
    const unsigned earlier = reach::detail::scan_subgroups(through_lane, sum_of()).before;
    unsigned next = (subgroup_id() == 0 ? 0 : earlier) + through_lane - own;
    for_each_digit([&](unsigned digit) {
      offsets[digit] -= next;
      strip<most_subgroups>::for_all(
          [&](unsigned subgroup) { next += std::exchange(counts[subgroup][digit], static_cast<std::uint16_t>(next)); });
    });
    barrier();

    strip<per_item>::for_all([&](unsigned k) {
      const unsigned slot = counts[subgroup_id()][digit_at(k)] + ranks[k];
      staged[slot] = keys[k];
      if constexpr (!std::is_void_v<Value>)
        origins[slot] = static_cast<std::uint16_t>(index_of(k));
    });
    barrier();
    strip<per_item>::for_all([&](unsigned k) {
      if (const unsigned slot = static_cast<unsigned>(local_id()) + (k * items()); slot < present) {
        const std::uint32_t place = offsets[digit_of(staged[slot])] + slot;
        to.keys[place] = staged[slot];
        if constexpr (!std::is_void_v<Value>)
          to.move_value(place, from, first + origins[slot]);
      }
    });
  }
};

/// Sorts fewer than 2^32 records. Afterwards `data` names the sorted ones, which may have been `spare`.
template <class Key, class Value>
void radix_sort(queue& q, records<Key, Value>& data, records<Key, Value>& spare, std::size_t size) {
  using pass_type = radix_pass<Key, Value>;
  const unsigned items = pass_type::items_on(q.device().id().starts_with("opencl"));
  const std::size_t tiles = divide_up(size, is_host(q) ? pass_type::host_tile : items * pass_type::per_item);
  buffer<std::uint32_t> table(q, tiles * pass_type::digits, uninitialized);
  for (unsigned shift = 0; shift != 8 * sizeof(Key); shift += 8) {
    const pass_type pass{data, spare, size, tiles, shift, table.data()};
    for_each_group(q, tiles, [pass](std::size_t tile) { pass.count(tile); }, items);
    scan_line(q, nd::view(table), nd::view(table), combiner<std::uint32_t, sum_of>(), {0, true});
    const auto move = [pass](std::size_t tile) {
      if (in_host_image())
        pass.move_on_host(tile);
      else if constexpr (REACH_HAS_PLUGIN != 0)
        pass.move_in_group(tile);
    };
    for_each_group(q, tiles, move, items);
    std::swap(data, spare);
  }
}

} // namespace reach::inline REACH_BUILD::algorithm
