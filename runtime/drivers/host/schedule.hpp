// Spreads numbered tasks over OpenMP threads.
#pragma once

#include "core/driver.hpp"
#include "core/os.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace reach::drivers::host {

struct team {
  unsigned threads = 1;
  std::vector<unsigned> cores; ///< If any, worker n stays on the nth, counting round.
};

/// Keeps the thread on its worker's core while it lives. The threads are also the program's, so they do not stay there.
class pinned {
public:
  pinned(const team& workers, unsigned worker) {
    if (workers.cores.empty())
      return;
    before_ = os::allowed_cores();
    os::allow_cores({&workers.cores[worker % workers.cores.size()], 1});
  }
  pinned(const pinned&) = delete;
  pinned& operator=(const pinned&) = delete;
  ~pinned() {
    if (!before_.empty())
      os::allow_cores(before_);
  }

private:
  std::vector<unsigned> before_;
};

/// Calls `run(worker, first, end)` for runs of tasks that together cover [0, tasks). `run` must not throw.
///
/// Each thread starts on its own contiguous share, so that repeated launches find their data in its cache and its NUMA
/// node, and then takes from the shares of slower threads.
template <class Run>
void spread(const team& workers, std::uint64_t tasks, const Run& run) {
  const unsigned threads = workers.threads;
  constexpr std::uint64_t max_shares = 256;
  constexpr std::uint64_t runs_per_share = 16;
  const auto shares = static_cast<unsigned>(std::min({std::uint64_t{threads}, tasks, max_shares}));
  if (shares <= 1) {
    const pinned place(workers, 0);
    run(0U, std::uint64_t{0}, tasks);
    return;
  }
  struct alignas(64) share {
    std::uint64_t next;
    std::uint64_t end;
  };
  std::array<share, max_shares> state; // Only `shares` are used.
  const auto start = [&](unsigned index) {
    return (tasks / shares * index) + std::min<std::uint64_t>(index, tasks % shares);
  };
  for (unsigned index = 0; index < shares; ++index)
    state[index] = {start(index), start(index + 1)};
  const std::uint64_t step = std::max<std::uint64_t>(1, tasks / shares / runs_per_share);

#pragma omp parallel num_threads(threads) default(none) shared(state, run, workers) firstprivate(shares, step)
  {
    const auto worker = static_cast<unsigned>(omp_get_thread_num());
    const pinned place(workers, worker);
    for (unsigned offset = 0; offset < shares; ++offset) {
      share& from = state[(worker + offset) % shares];
      const std::atomic_ref next(from.next);
      while (next.load(std::memory_order_relaxed) < from.end) {
        if (const std::uint64_t first = next.fetch_add(step, std::memory_order_relaxed); first < from.end)
          run(worker, first, std::min(first + step, from.end));
      }
    }
  }
}

/// Calls `run(group)` for each group of a launch.
template <class Run>
void for_each_group(const team& workers, const abi::launch_header& header, const core::size3& groups, const Run& run) {
  spread(workers, groups[0] * groups[1] * groups[2], [&](unsigned worker, std::uint64_t first, std::uint64_t end) {
    const std::uint64_t row = first / groups[0];
    abi::host_group group{.id = {first % groups[0], row % groups[1], row / groups[1]}, .items = {}, .worker = worker};
    for (; first != end; ++first) {
      for (unsigned d = 0; d < abi::dimensions; ++d) {
        const std::uint64_t size = header.local_size[d];
        group.items[d] = std::min(size, header.global_size[d] - (group.id[d] * size));
      }
      run(group);
      for (unsigned d = 0; d < abi::dimensions && ++group.id[d] == groups[d]; ++d)
        group.id[d] = 0;
    }
  });
}

} // namespace reach::drivers::host
