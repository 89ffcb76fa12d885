#pragma once

#include "core/device.hpp"
#include "core/geometry.hpp"
#include "format/jit.hpp"

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <list>

namespace reach::core {

class kernel;

/// Watches one kernel's launches on one device, and has it compiled again for what they keep repeating.
///
/// A launch is reduced to a list of facts: the integers that decide its shape, what is known of its pointers, and its
/// range. A variant assumes some of those, and serves any launch that has them. A fact that is seen to change is never
/// assumed again, and there is a limit on variants, so no program causes endless compiling.
class specializer {
public:
  specializer(kernel& source, device& on) : source_(source), device_(on) {}

  /// The times of some launches, in nanoseconds.
  struct stopwatch {
    std::atomic<std::int64_t> total{0};
    std::atomic<double> least_per_item{HUGE_VAL};
    std::atomic<unsigned> launches{0};
  };

  /// It times the launch while it lives, where launches are synchronous.
  class choice {
  public:
    program* variant = nullptr; ///< Null for the general image.
    merging merged_items;

    choice(program* chosen = nullptr, merging merged = {}, stopwatch* watch = nullptr, std::uint64_t items = 1);
    choice(const choice&) = delete;
    choice& operator=(const choice&) = delete;
    ~choice();

  private:
    stopwatch* watch_;
    std::uint64_t items_;
    std::chrono::steady_clock::time_point start_;
  };

  choice choose(const reach_grid& grid, const abi::launch_header& header, const size3& groups,
                const std::byte* arguments);

private:
  using facts = std::vector<std::uint64_t>;

  struct variant {
    facts assumed; ///< With `unknown` for those that it does not.
    std::shared_ptr<kernel> code;
    std::atomic<program*> loaded{nullptr};
    stopwatch own_times;
    stopwatch general_times;
  };
  struct candidate {
    facts seen;
    unsigned launches = 0;
  };

  void read_facts(const reach_grid& grid, const abi::launch_header& header, const size3& groups,
                  const std::byte* arguments);
  [[nodiscard]] format::assumptions assumptions_of(const facts& assumed) const;
  void forget_what_differs(const facts& other);
  static choice use(const variant& chosen, stopwatch* watch = nullptr, std::uint64_t items = 1);
  static choice use_if_faster(variant& chosen, std::uint64_t items);
  bool is_hot(std::uint64_t items);
  void build(variant& into, format::assumptions assumed) noexcept;

  kernel& source_;
  device& device_;
  std::mutex mutex_;
  facts current_;
  std::vector<bool> is_unstable_;
  std::vector<candidate> candidates_;
  stopwatch heat_; ///< Of the launches that had no variant; estimated where it cannot be measured.
  std::list<variant> variants_;
  unsigned requested_variants_ = 0;
};

} // namespace reach::core
