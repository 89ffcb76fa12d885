// The kernels that copy one view to another. The views do not overlap, and are not empty.
#pragma once

#include <reach/algorithm/access.hpp>
#include <reach/device/memory.hpp>

namespace reach::inline REACH_BUILD::algorithm {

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

  [[nodiscard]] value get(const place& at) const { return static_cast<value>(from(read(at))); }
  void copy(const place& at) const { to(written(at)) = get(at); }
  void copy(const place& start, const place& step, auto mode) const {
    store(to, written(start), written(step), mode, fetch(from, read(start), read(step), mode));
  }
};

template <class To, class From>
auto assignment_of(const To& to, const From& from) {
  return assignment<typename To::source_type, typename From::source_type>{to.source(), from.source()};
}

template <class T>
inline constexpr unsigned host_run = count_in<T>(1024, 1024);

/// A task for each run of the last axis: 16 bytes on a GPU.
template <bool ServesHost, class Job, std::size_t Rank>
REACH_FOR_SIZE void assign_by_runs(queue& q, const Job& job, const geometry<Rank, Job::channels>& map) {
  constexpr unsigned on_host = host_run<typename Job::value>;
  constexpr unsigned elsewhere = count_in<typename Job::value>(16, 16);
  const runs all(map, is_host(q) ? on_host : elsewhere);
  for_each_task(q, all.size(), std::min<std::size_t>(map.sizes.back(), on_host),
                [job, all]<class OnHost>(std::size_t task, OnHost) {
                  if constexpr (ServesHost || !OnHost::value) {
                    const auto [start, count] = all[task];
                    job.copy(start, all.step(), mode_for<OnHost, on_host, elsewhere>{count});
                  }
                });
}

/// Calls `visit(position)` in an item of its own for each element. The host makes neighbouring items SIMD lanes.
template <std::size_t Rank, std::size_t Channels, class Visit>
REACH_FOR_SIZE void for_each_element(queue& q, const geometry<Rank, Channels>& map, const Visit& visit) {
  const runs lines(with_an_axis(map.template axes<0, Rank - 1>()), 1);
  q.launch(grid(extent(map.sizes.back(), lines.size())),
           [visit, lines, right = map.strides.back()] { visit(lines[global_id(1)].start + (right * global_id(0))); });
}

/// Each item goes down a column, and keeps the rows that its windows share. Returns the rows that are left over.
template <unsigned Height, class Job, std::size_t Rank>
auto assign_by_strips(queue& q, const Job& job, geometry<Rank, Job::channels> map) {
  auto tops = map;
  tops.sizes[0] /= Height;
  tops.strides[0] = map.strides[0] * Height;
  if (tops.sizes[0] == 0)
    return map;
  const auto copy = [job, down = map.strides[0]](const Job::place& top) { job.copy(top, down, strip<Height>()); };
  if (is_host(q)) {
    for_each_element(q, tops, [copy](const Job::place& top) {
      if (in_host_image())
        copy(top);
    });
  } else { // Groups that are one long line write fewer parts of cache lines than square ones.
    const runs all(tops, 1);
    for_each_task(q, all.size(), 1, [copy, all]<class OnHost>([[maybe_unused]] std::size_t task, OnHost) {
      if constexpr (!OnHost::value)
        copy(all[task].start);
    });
  }
  map.origin += tops.strides[0] * tops.sizes[0];
  map.sizes[0] %= Height;
  return map;
}

/// Tiles of two axes, for a source that is read down the rows and written along the columns, which are the last axis.
template <class Job, std::size_t Rank>
class tiled_copy {
public:
  REACH_FOR_SIZE tiled_copy(const Job& job, const geometry<Rank, Job::channels>& map, std::size_t row_axis)
      : job_(job), down_(map.strides[row_axis]), right_(map.strides.back()), all_rows_(map.sizes[row_axis]),
        rows_(side(all_rows_, map.sizes.back(), all_rows_ <= map.sizes.back())),
        columns_(side(map.sizes.back(), all_rows_, all_rows_ > map.sizes.back())), by_rows_(rows_),
        by_columns_(columns_), tiles_(corners(map, row_axis), columns_) {}

  void launch(queue& q) const {
    for_each_group(q, tiles_.size(), [self = *this](std::size_t nth) { self.copy(nth); });
  }

private:
  using value = Job::value;
  static constexpr unsigned batch = 4;
  static constexpr unsigned usual_side = 64;
  static constexpr unsigned cells = (usual_side + 1) * usual_side;

  /// A short axis is taken whole, and the other one fills the tile.
  static unsigned side(std::size_t own, std::size_t other, bool is_shorter) {
    constexpr std::size_t longest_whole = 85; // The group still has three lines of it.
    if (std::min(own, other) > longest_whole)
      return usual_side;
    const std::size_t room = std::min<std::size_t>((cells / (other | 1U)) - 1, group_items);
    return static_cast<unsigned>(is_shorter || own <= room ? own : room / 16 * 16);
  }

  /// One more channel tells a tile its first row.
  [[nodiscard]] auto corners(const geometry<Rank, Job::channels>& map, std::size_t row_axis) const {
    geometry<Rank, 1> first_rows{map.sizes};
    first_rows.strides[row_axis] = {{1}};
    auto result = map.beside(first_rows);
    result.sizes[row_axis] = divide_up(all_rows_, rows_);
    result.strides[row_axis] = result.strides[row_axis] * rows_;
    return result;
  }

  /// An item's cells: one place along the fast direction, in every `step`th line.
  struct share {
    unsigned line, step, along, end;

    share(const divider& by_length, unsigned length, unsigned present_length, unsigned present_lines)
        : line(by_length.divide(static_cast<unsigned>(local_id()))), step(by_length.divide(group_items)),
          along(static_cast<unsigned>(local_id()) - (line * length)),
          end(line < step && along < present_length ? present_lines : 0) {}
  };

  void copy(std::size_t nth) const {
    const auto [corner, columns] = tiles_[nth];
    const auto rows =
        static_cast<unsigned>(std::min<std::size_t>(rows_, all_rows_ - static_cast<std::size_t>(corner.at.back())));
    const auto place = [&, start = corner.template part<0, Job::channels>()](unsigned r, unsigned c) {
      return start + (down_ * r) + (right_ * c);
    };
    auto& tile = local<value[cells]>();
    const unsigned pitch = rows_ | 1U; // Odd, so that neither direction meets a bank twice.
    if (in_host_image()) {
      const Job job = job_; // A copy, which the stores cannot change.
      for (unsigned c = 0; c != columns; ++c) {
        auto block = fetch(job.from, Job::read(place(0, c)), Job::read(down_), row<group_items>{rows});
        row<group_items>{rows}.for_all([&](std::size_t r) { tile[(c * pitch) + r] = static_cast<value>(block(r)); });
      }
      for (unsigned r = 0; r != rows; ++r)
        store(job.to, Job::written(place(r, 0)), Job::written(right_), row<group_items>{columns},
              [&](std::size_t c) { return tile[(c * pitch) + r]; });
      return;
    }
    const share reads(by_rows_, rows_, rows, columns);
    REACH_KEEP_LOOP
    for (unsigned line = reads.line; line < reads.end; line += batch * reads.step) {
      // Repeating the last cell avoids branches, so a batch's loads are all in flight before the first is used.
      const auto column = [&](unsigned k) { return std::min(line + (k * reads.step), columns - 1); };
      value values[batch];
      strip<batch>::for_all(
          [&, top = place(reads.along, 0)](unsigned k) { values[k] = job_.get(top + (right_ * column(k))); });
      strip<batch>::for_all([&](unsigned k) { tile[(column(k) * pitch) + reads.along] = values[k]; });
    }
    barrier();
    const share writes(by_columns_, columns_, columns, rows);
    auto at = place(writes.line, writes.along);
    for (unsigned line = writes.line; line < writes.end; line += writes.step, at += down_ * writes.step)
      job_.to(Job::written(at)) = tile[(writes.along * pitch) + line];
  }

  Job job_;
  Job::place down_, right_;
  std::size_t all_rows_;
  unsigned rows_, columns_;
  divider by_rows_, by_columns_;
  runs<Rank, Job::channels + 1> tiles_;
};

} // namespace reach::inline REACH_BUILD::algorithm
