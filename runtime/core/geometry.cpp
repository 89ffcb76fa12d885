#include "core/geometry.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace reach::core {
namespace {

constexpr std::uint64_t preferred_group_items = 256;
constexpr std::uint64_t widest_subgroup = 64;
/// On the host a thread gets about this many pieces of a range, which lets the others take over uneven work.
constexpr std::uint64_t pieces_per_thread = 16;
constexpr std::uint64_t max_piece_items = 1U << 16U;

std::uint64_t divide_up(std::uint64_t total, std::uint64_t step) {
  return (total / step) + (total % step != 0 ? 1 : 0);
}

/// The largest divisor of `items` up to `limit`, favouring whole sub-groups.
std::uint64_t best_divisor(std::uint64_t items, std::uint64_t limit) {
  for (const std::uint64_t step : {widest_subgroup / 2, std::uint64_t{1}}) {
    for (std::uint64_t size = std::min(items, limit) / step * step; size != 0 && items % step == 0; size -= step) {
      if (items % size == 0)
        return size;
    }
  }
  return 1;
}

void check_group(const size3& items, const size3& group, std::uint64_t max_items, const device_properties& device) {
  for (unsigned d = 0; d < abi::dimensions; ++d) {
    if (group[d] > device.max_group_size[d])
      fail("group size ", to_string(group), " is too large: the limit in dimension ", d, " is ",
           device.max_group_size[d]);
    if (group[d] == 0 || items[d] % group[d] != 0)
      fail("group size ", to_string(group), " does not divide the range ", to_string(items));
  }
  if (group[0] * group[1] * group[2] > max_items)
    fail("group size ", to_string(group), " is too large: the limit is ", max_items, " items");
}

size3 choose_group(const size3& items, const launch_needs& needs, std::uint64_t max_items,
                   const device_properties& device) {
  size3 group{};
  // A CPU runs a group as a loop, which is best long and along a row.
  const bool is_loop = !device.is_gpu && !needs.observes_groups;
  std::uint64_t room = std::bit_floor(is_loop ? max_items : std::min(preferred_group_items, max_items));
  for (unsigned d = 0; d < abi::dimensions; ++d) {
    std::uint64_t limit = std::min(room, device.max_group_size[d]);
    // Neighbouring rows then share what they read.
    const std::uint64_t width =
        needs.merged_items.group_width != 0 ? needs.merged_items.group_width : widest_subgroup / 2;
    if (d == 0 && items[1] > 1 && !is_loop)
      limit = std::min(limit, std::max(width, preferred_group_items / std::bit_ceil(items[1])));
    const bool may_overshoot = !needs.observes_groups && (needs.dimensions_read >> d & 1U) != 0;
    group[d] = may_overshoot ? std::bit_ceil(std::min(items[d], std::bit_floor(limit))) : best_divisor(items[d], limit);
    room /= group[d];
  }
  return group;
}

/// Where no item can tell, a host group is simply a piece of the range for one thread: whole rows if they fit, unless
/// the image asks for a `width`.
size3 choose_host_piece(size3 items, std::uint64_t total, std::uint64_t width, const device_properties& device) {
  if (width != 0)
    items[0] = std::min(items[0], width);
  std::uint64_t room = std::min(divide_up(total, device.compute_units * pieces_per_thread), max_piece_items);
  if (room > widest_subgroup / 4)
    room = divide_up(room, widest_subgroup) * widest_subgroup; // Whole vectors.
  size3 piece{};
  for (unsigned d = 0; d < abi::dimensions; ++d) {
    piece[d] = std::min(items[d], room);
    room /= piece[d];
  }
  return piece;
}

} // namespace

std::string to_string(const size3& size) {
  return concat(size[0], size[1] == 1 && size[2] == 1 ? "" : concat(" x ", size[1]),
                size[2] == 1 ? "" : concat(" x ", size[2]));
}

size3 plan_launch(const reach_grid& grid, const launch_needs& needs, const device_properties& device,
                  abi::launch_header& header) {
  const size3 items = std::to_array(grid.items);
  size3 group = std::to_array(grid.group);
  const std::uint64_t max_items = std::min(needs.max_group_items, device.max_group_items);
  const bool is_given = group != size3{};
  if (is_given)
    check_group(items, group, max_items, device);
  if (grid.local_bytes > device.local_bytes || needs.static_local_bytes > device.local_bytes - grid.local_bytes)
    fail("too much local memory: the kernel has ", needs.static_local_bytes, " bytes and the launch adds ",
         grid.local_bytes, ", but the limit is ", device.local_bytes);
  if (std::ranges::count(items, 0) != 0)
    return {};

  std::int64_t total = 1;
  for (const std::uint64_t each : items) {
    if (__builtin_mul_overflow(total, each, &total))
      fail("the range ", to_string(items), " is too large: the limit is ", INT64_MAX, " items");
  }
  const size3 launched{divide_up(items[0], needs.merged_items.count), items[1], items[2]};
  if (device.is_host && !needs.observes_groups)
    group = choose_host_piece(items, static_cast<std::uint64_t>(total), needs.merged_items.group_width, device);
  else if (!is_given || needs.merged_items.count != 1)
    group = choose_group(launched, needs, max_items, device);

  size3 groups{};
  for (unsigned d = 0; d < abi::dimensions; ++d) {
    header.global_size[d] = items[d];
    header.local_size[d] = static_cast<std::uint32_t>(group[d]);
    groups[d] = divide_up(launched[d], group[d]);
  }
  header.launch_local_bytes = static_cast<std::uint32_t>(grid.local_bytes);
  return groups;
}

} // namespace reach::core
