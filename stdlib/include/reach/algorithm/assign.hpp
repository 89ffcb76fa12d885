// Element-wise work: assign and each.
#pragma once

#include <reach/algorithm/access.hpp>
#include <reach/algorithm/footprint.hpp>
#include <reach/device/memory.hpp>
#include <reach/nd/expressions.hpp>

namespace reach::inline REACH_BUILD {
namespace algorithm {

/// Two sources that share a position: the destination's channels come first.
template <class To, class From>
struct assignment {
  static constexpr std::size_t channels = To::channels + From::channels;
  using place = position<channels>;
  using value = value_in<To>;
  To to;
  From from;

  static auto written(const place& both) { return both.template part<0, To::channels>(); }
  static auto read(const place& both) { return both.template part<To::channels, From::channels>(); }

  void copy(const place& start, const place& step, auto mode) const {
    store(to, written(start), written(step), mode, fetch(from, read(start), read(step), mode));
  }
};

template <class T>
inline constexpr unsigned host_run = count_in<T>(1024, 1024);

/// A task for each run of the last axis: 16 bytes on a GPU.
template <class Job, std::size_t Rank>
void assign_by_runs(queue& q, const Job& job, const geometry<Rank, Job::channels>& map) {
  constexpr unsigned on_host = host_run<typename Job::value>;
  constexpr unsigned elsewhere = count_in<typename Job::value>(16, 16);
  const runs all(map, is_host(q) ? on_host : elsewhere);
  for_each_task(q, all.size(), std::min<std::size_t>(map.sizes.back(), on_host), [job, all]<class OnHost>(std::size_t task, OnHost) {
    const auto [start, count] = all[task];
    job.copy(start, all.step(), mode_for<OnHost, on_host, elsewhere>{count});
  });
}

/// Tiles of two axes, for a source that is read along `across` and written along the last axis.
template <class T, std::size_t Rank, std::size_t Channels>
struct tiling {
  static constexpr unsigned per_item = count_in<T>(128, 16);
  static constexpr unsigned cells = per_item * group_items;
  static constexpr unsigned padded_cells = cells + (cells / 16);

  static tiling plan(geometry<Rank, Channels> map, std::size_t across) {
    // A short axis is taken whole, and the other one fills the tile.
    constexpr std::size_t side = 64;
    const std::size_t all_rows = map.sizes[across];
    const std::size_t all_columns = map.sizes.back();
    const auto fill = [](std::size_t wanted, std::size_t room) { return wanted <= room ? wanted : room / 8 * 8; };
    std::size_t rows = all_rows < 2 * side ? all_rows : side;
    std::size_t columns = 0;
    if (all_columns < std::min(all_rows, cells < 2048 ? side / 2 : 2 * side)) {
      columns = all_columns;
      rows = fill(all_rows, std::min(cells / columns, (padded_cells / columns) - 1));
    } else {
      rows = std::min<std::size_t>(rows, cells / 16);
      columns = fill(all_columns, std::min(cells / rows, padded_cells / (rows | 1U)));
    }
    // One more channel tells a tile its first row.
    geometry<Rank, 1> first_rows{map.sizes};
    first_rows.strides[across] = {{1}};
    auto corners = map.beside(first_rows);
    corners.sizes[across] = divide_up(all_rows, rows);
    corners.strides[across] = corners.strides[across] * rows;
    return {runs(corners, static_cast<unsigned>(columns)), map.strides[across], all_rows, static_cast<unsigned>(rows),
            static_cast<unsigned>(columns), divider(rows), divider(columns)};
  }

  runs<Rank, Channels + 1> tiles;
  position<Channels> down;
  std::size_t all_rows;
  unsigned rows, columns;
  divider by_rows, by_columns;
};

template <class Job, class Tiling>
void copy_tile(const Job& job, const Tiling& plan, std::size_t nth) {
  using value = Job::value;
  const auto [corner, columns] = plan.tiles[nth];
  const auto start = corner.template part<0, Job::channels>();
  const auto right = plan.tiles.step().template part<0, Job::channels>();
  const auto rows = static_cast<unsigned>(
      std::min<std::size_t>(plan.rows, plan.all_rows - static_cast<std::size_t>(corner.at.back())));
  const auto place = [&](unsigned r, unsigned c) { return start + (plan.down * r) + (right * c); };
  if (in_host_image()) {
    constexpr unsigned most = host_run<value>;
    for (unsigned first = 0; first < columns; first += most) {
      for (unsigned r = 0; r != rows; ++r)
        job.copy(place(r, first), right, row<most>{std::min(columns - first, most)});
    }
    return;
  }
  auto& tile = local<value[Tiling::padded_cells]>();
  const unsigned pitch = plan.rows | 1U; // Odd, so that neither direction meets the same bank twice.
  const auto item = static_cast<unsigned>(local_id());
  // Clamped, not skipped, so that all of an item's loads are in flight together.
  value values[Tiling::per_item];
  unsigned cells[Tiling::per_item];
  strip<Tiling::per_item>::for_all([&](unsigned k) {
    const unsigned cell = item + (k * group_items);
    const unsigned c = plan.by_rows.divide(cell);
    const unsigned r = cell - (c * plan.rows);
    values[k] = static_cast<value>(job.from(Job::read(place(std::min(r, rows - 1), std::min(c, columns - 1)))));
    cells[k] = (c * pitch) + r;
  });
  strip<Tiling::per_item>::for_all([&](unsigned k) {
    if (cells[k] < Tiling::padded_cells)
      tile[cells[k]] = values[k];
  });
  barrier();
  strip<Tiling::per_item>::for_all([&](unsigned k) {
    const unsigned cell = item + (k * group_items);
    const unsigned r = plan.by_columns.divide(cell);
    if (const unsigned c = cell - (r * plan.columns); r < rows && c < columns)
      job.to(Job::written(place(r, c))) = tile[(c * pitch) + r];
  });
}

/// Each item goes down a column, and keeps the rows that its windows share. Returns the rows that are left over.
template <class Job, std::size_t Rank>
auto assign_by_strips(queue& q, const Job& job, geometry<Rank, Job::channels> map) {
  constexpr unsigned height = 8;
  auto starts = map.template axes<0, Rank - 1>();
  const auto down = map.strides[0];
  starts.sizes[0] /= height;
  starts.strides[0] = down * height;
  if (starts.sizes[0] != 0) {
    const runs lines(starts, 1);
    q.launch(grid(extent(map.sizes.back(), lines.size())), [job, lines, down, right = map.strides.back()] {
      if (!in_host_image())
        job.copy(lines[global_id(1)].start + (right * global_id(0)), down, strip<height>());
    });
  }
  map.origin += starts.strides[0] * starts.sizes[0];
  map.sizes[0] %= height;
  return map;
}

/// Picks the strategy. The views do not overlap.
template <class Job, std::size_t Rank>
void assign_apart(queue& q, const Job& job, geometry<Rank, Job::channels> map) {
  using value = Job::value;
  constexpr std::size_t written = decltype(job.to)::channels;
  constexpr bool windowed = has_windows<decltype(job.from)>;
  if constexpr (Rank > 1 && windowed && REACH_HAS_PLUGIN != 0) {
    if (!is_host(q) && slides(job.from, Job::read(map.strides[0])))
      map = assign_by_strips(q, job, map);
  }
  if (nd::detail::product(map.sizes) == 0)
    return;
  if constexpr (Rank > 1)
    map = merged(sorted(map, footprint(job.to, map.template channels<0, written>()).template distances<Rank>()));
  if constexpr (Rank > 1 && !windowed && std::is_trivial_v<value> && sizeof(value) <= 16) {
    constexpr std::size_t least_tile = 512; // Caches take care of smaller planes.
    const footprint read(job.from, map.template channels<written, Job::channels - written>());
    if (const std::size_t across = read.closer_axis(Rank - 1);
        across != Rank - 1 && map.sizes[across] * map.sizes.back() >= least_tile) {
      const auto plan = tiling<value, Rank, Job::channels>::plan(map, across);
      for_each_group(q, plan.tiles.size(), [job, plan](std::size_t nth) { copy_tile(job, plan, nth); });
      return;
    }
  }
  assign_by_runs(q, job, map);
}

template <class To, class From>
auto assignment_of(const To& to, const From& from) {
  return assignment<typename To::source_type, typename From::source_type>{to.source(), from.source()};
}

/// For the library's own copies, which are not worth the compile time of every strategy.
template <class To, class From>
void copy_plainly(queue& q, const To& to, const From& from) {
  if (!to.empty())
    assign_by_runs(q, assignment_of(to, from), merged(with_an_axis(to.geometry().beside(from.geometry()))));
}

/// Calls `write(to)`, or, if `is_unsafe`, has it write a temporary that is then copied to `to`.
template <class To, class Write>
void write_safely(queue& q, const To& to, bool is_unsafe, const Write& write) {
  require_writable(to);
  if (!is_unsafe) {
    write(to);
    return;
  }
  buffer<typename To::value_type> temporary(q, to.size(), uninitialized);
  const auto staged = nd::view(temporary.data(), to.shape());
  write(staged);
  copy_plainly(q, to, staged);
}

} // namespace algorithm

/// Sets each element of `destination` to that of `source`, which is a scalar or a view that broadcasts to its shape.
/// The result is as if all of `source` were read first.
template <nd::viewable To, class From>
void assign(queue& q, const To& destination, const From& source) {
  const auto to = nd::as_slice(destination);
  const auto given = nd::detail::as_operand(source);
  static_assert(decltype(given)::rank <= To::rank, "the source has more axes than the destination");
  if (!nd::detail::broadcasts_to(given.shape(), to.shape()))
    algorithm::fail("cannot assign shape ", given.shape(), " to shape ", to.shape());
  const auto from = nd::broadcast(given, to.shape());
  const bool is_unsafe = algorithm::footprint(to).overlaps(algorithm::footprint(from), true);
  algorithm::write_safely(q, to, is_unsafe, [&](const auto& target) {
    algorithm::assign_apart(q, algorithm::assignment_of(target, from),
                            algorithm::with_an_axis(target.geometry().beside(from.geometry())));
  });
}

/// Calls `function(a, b, ...)` once for the elements at each index of views of one shape, in no particular order.
template <class Function, nd::viewable First, nd::viewable... Rest>
void each(queue& q, const Function& function, const First& first, const Rest&... rest) {
  const auto leader = nd::as_slice(first);
  (nd::detail::require_same_shape("each", leader.shape(), nd::as_slice(rest).shape()), ...);
  if (leader.empty())
    return;
  const auto calls = nd::detail::combined(function, leader, nd::as_slice(rest)...);
  const auto map = algorithm::in_memory_order(calls);
  constexpr unsigned host_run = 4096;
  const algorithm::runs all(map, algorithm::is_host(q) ? host_run : 1);
  algorithm::for_each_task(q, all.size(), std::min<std::size_t>(map.sizes.back(), host_run),
                           [source = calls.source(), all]<class OnHost>(std::size_t task, OnHost) {
                             const auto found = all[task];
                             algorithm::mode_for<OnHost, host_run, 1>{found.count}.for_valid(
                                 [source, start = found.start, step = all.step()](auto i) { source(start + (step * i)); });
                           });
}

} // namespace reach::inline REACH_BUILD
