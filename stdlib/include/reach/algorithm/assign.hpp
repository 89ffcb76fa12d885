// Element-wise work: assign and each.
#pragma once

#include <reach/algorithm/footprint.hpp>
#include <reach/algorithm/strategies.hpp>
#include <reach/nd/expressions.hpp>

namespace reach::inline REACH_BUILD {
namespace algorithm {

/// Picks the strategy. The views do not overlap.
template <class Job, std::size_t Rank>
REACH_FOR_SIZE void assign_apart(queue& q, const Job& job, geometry<Rank, Job::channels> map) {
  using value = Job::value;
  constexpr std::size_t written = decltype(job.to)::channels;
  constexpr bool windowed = has_windows<decltype(job.from)>;
  if (nd::detail::product(map.sizes) == 0)
    return;
  if constexpr (Rank > 1 && windowed && REACH_HAS_PLUGIN != 0) {
    if (slides(job.from, Job::read(map.strides[0])))
      map = assign_by_strips<Rank == 2 ? 8 : 4>(q, job, map); // Eight planes would not stay in a cache.
    if (map.sizes[0] == 0)
      return;
  }
  if constexpr (Rank > 1)
    map = merged(sorted(map, footprint(job.to, map.template channels<0, written>()).template distances<Rank>()));
  if constexpr (Rank > 1 && !windowed && std::is_trivial_v<value> && sizeof(value) <= 8) {
    constexpr std::size_t least_tile = 512; // Caches take care of smaller planes.
    const footprint read(job.from, map.template channels<written, Job::channels - written>());
    if (const std::size_t across = read.closer_axis(Rank - 1);
        across != Rank - 1 && map.sizes[across] * map.sizes.back() >= least_tile) {
      tiled_copy<Job, Rank>(job, map, across).launch(q);
      return;
    }
  }
  if constexpr (REACH_HAS_PLUGIN != 0) {
    if (is_host(q)) {
      for_each_element(q, map, [job](const Job::place& at) {
        if (in_host_image())
          job.copy(at);
      });
      return;
    }
  }
  assign_by_runs<REACH_HAS_PLUGIN == 0>(q, job, map);
}

/// For the library's own copies, which are not worth the compile time of every strategy.
template <class To, class From>
void copy_plainly(queue& q, const To& to, const From& from) {
  if (!to.empty())
    assign_by_runs<true>(q, assignment_of(to, from), merged(with_an_axis(to.geometry().beside(from.geometry()))));
}

/// Calls `write(to)`, or, if `is_unsafe`, has it write a temporary that is then copied to `to`.
template <class To, class Write>
REACH_FOR_SIZE void write_safely(queue& q, const To& to, bool is_unsafe, const Write& write) {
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
REACH_FOR_SIZE void assign(queue& q, const To& destination, const From& source) {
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
  algorithm::for_each_element(q, algorithm::in_memory_order(calls),
                              [source = calls.source()](const auto& at) { source(at); });
}

} // namespace reach::inline REACH_BUILD
