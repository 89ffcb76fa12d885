#include "drivers/host/plain_launch.hpp"

#include "drivers/host/pages.hpp"
#include "drivers/host/schedule.hpp"

#include <reach/builtins.h>

#include <cxxabi.h>
#include <ucontext.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

namespace reach::drivers::host {
namespace {

constexpr std::size_t fiber_stack_bytes = 1U << 20U;

struct plain_launch {
  const abi::launch_header& header;
  void (*item)(const void*);
  const void* closure;
  std::mutex mutex{};
  std::optional<core::item_failure> failure{};
};

/// Runs one group at a time. Items run in a loop on the thread's own stack until one waits at a barrier; the items
/// that have not started then go on in a fiber, and so on. A barrier resumes the item that has waited longest.
class group_runner {
public:
  void run(plain_launch& launch, const abi::host_group& group) {
    launch_ = &launch;
    group_ = &group;
    next_item_ = 0;
    fibers_used_ = 0;
    context own;
    running_ = &own;
    run_items();
    while (!waiting_.empty())
      barrier();
  }

  void barrier() {
    context* self = running_;
    const core::size3 id = local_id_;
    waiting_.push_back(self);
    running_ = next_item_ < group_->items[0] * group_->items[1] * group_->items[2] ? start_fiber() : longest_waiting();
    if (running_ != self)
      swapcontext(&self->registers, &running_->registers);
    local_id_ = id;
  }

  void* local(const void* key, std::size_t bytes) {
    pages& memory = locals_[key];
    if (memory.size() < bytes)
      memory = pages(bytes);
    return memory.data();
  }

  void fail(const char* mangled_type, const char* message) const {
    core::item_failure failure;
    int status = 0;
    const std::unique_ptr<char, void (*)(void*)> type(
        __cxxabiv1::__cxa_demangle(mangled_type, nullptr, nullptr, &status), std::free);
    failure.site.kind = format::failure_kind::exception;
    failure.site.exception_type = type ? type.get() : "";
    failure.site.message = message;
    failure.item = {global_id(0), global_id(1), global_id(2)};
    const std::scoped_lock lock(launch_->mutex);
    if (!launch_->failure)
      launch_->failure = std::move(failure);
  }

  [[nodiscard]] const abi::launch_header& header() const { return launch_->header; }
  [[nodiscard]] std::uint64_t local_id(unsigned d) const { return local_id_[d]; }
  [[nodiscard]] std::uint64_t group_id(unsigned d) const { return group_->id[d]; }
  [[nodiscard]] std::uint64_t global_id(unsigned d) const {
    return (group_id(d) * header().local_size[d]) + local_id(d);
  }

  static thread_local group_runner* current;

private:
  struct context {
    ucontext_t registers; // Written before it is read.
    pages stack;
  };

  void run_items() {
    const auto [width, height, depth] = group_->items;
    while (next_item_ < width * height * depth) {
      const auto index = static_cast<std::uint32_t>(next_item_++);
      local_id_ = height * depth == 1 ? core::size3{index, 0, 0}
                                      : core::size3{index % width, index / width % height, index / width / height};
      launch_->item(launch_->closure);
    }
  }

  context* longest_waiting() {
    context* next = waiting_.front();
    waiting_.pop_front();
    return next;
  }

  context* start_fiber() {
    if (fibers_used_ == fibers_.size()) {
      fibers_.emplace_back().stack = pages(fiber_stack_bytes);
      os::guard_first_page(fibers_.back().stack.data());
    }
    context& fiber = fibers_[fibers_used_++];
    getcontext(&fiber.registers);
    fiber.registers.uc_stack = {.ss_sp = fiber.stack.data(), .ss_flags = 0, .ss_size = fiber.stack.size()};
    makecontext(&fiber.registers, fiber_main, 0);
    return &fiber;
  }

  // The thread's own context waits until all fibers are done, so there is always one to resume.
  static void fiber_main() {
    group_runner& self = *current;
    self.run_items();
    self.running_ = self.longest_waiting();
    setcontext(&self.running_->registers);
  }

  plain_launch* launch_ = nullptr;
  const abi::host_group* group_ = nullptr;
  std::uint64_t next_item_ = 0;
  core::size3 local_id_{};
  context* running_ = nullptr;
  std::deque<context*> waiting_;
  std::deque<context> fibers_;
  std::size_t fibers_used_ = 0;
  std::map<const void*, pages> locals_;
};

thread_local group_runner* group_runner::current = nullptr;

group_runner& runner_in_kernel(const char* builtin) {
  if (group_runner::current == nullptr) {
    std::fprintf(stderr, "reach: reach::%s was called outside a kernel launch\n", builtin);
    std::abort();
  }
  return *group_runner::current;
}

/// Outside a launch, code runs as the only item of the only group.
template <class Query>
std::size_t ask(unsigned dimension, std::size_t otherwise, const Query& query) {
  const group_runner* runner = group_runner::current;
  return runner != nullptr && dimension < abi::dimensions ? query(*runner) : otherwise;
}

} // namespace

std::optional<core::item_failure> launch_plain(const core::device_properties& device, const abi::launch_header& header,
                                               const core::size3& groups, void (*item)(const void*),
                                               const void* closure) {
  plain_launch launch{header, item, closure};
  std::vector<std::unique_ptr<group_runner>> runners(device.compute_units);
  for_each_group({device.compute_units, device.cores}, header, groups, [&](const abi::host_group& group) {
    auto& runner = runners[group.worker];
    if (!runner)
      runner = std::make_unique<group_runner>();
    group_runner* outer = std::exchange(group_runner::current, runner.get());
    runner->run(launch, group);
    group_runner::current = outer;
  });
  return std::move(launch.failure);
}

} // namespace reach::drivers::host

using reach::drivers::host::ask;
using reach::drivers::host::group_runner;
using reach::drivers::host::runner_in_kernel;

REACH_BUILTIN size_t reach_builtin_global_id(unsigned dimension) {
  return ask(dimension, 0, [&](const group_runner& runner) { return runner.global_id(dimension); });
}
REACH_BUILTIN size_t reach_builtin_local_id(unsigned dimension) {
  return ask(dimension, 0, [&](const group_runner& runner) { return runner.local_id(dimension); });
}
REACH_BUILTIN size_t reach_builtin_group_id(unsigned dimension) {
  return ask(dimension, 0, [&](const group_runner& runner) { return runner.group_id(dimension); });
}
REACH_BUILTIN size_t reach_builtin_global_size(unsigned dimension) {
  return ask(dimension, 1, [&](const group_runner& runner) { return runner.header().global_size[dimension]; });
}
REACH_BUILTIN size_t reach_builtin_local_size(unsigned dimension) {
  return ask(dimension, 1, [&](const group_runner& runner) { return runner.header().local_size[dimension]; });
}

REACH_BUILTIN void reach_builtin_barrier() {
  if (group_runner::current != nullptr)
    group_runner::current->barrier();
}

REACH_BUILTIN void* reach_builtin_local(const void* key, size_t size, size_t /*alignment*/) {
  thread_local group_runner outside_launches;
  return (group_runner::current != nullptr ? *group_runner::current : outside_launches).local(key, size);
}
REACH_BUILTIN void* reach_builtin_launch_local() {
  return runner_in_kernel("launch_local").local(nullptr, reach_builtin_launch_local_bytes());
}
REACH_BUILTIN size_t reach_builtin_launch_local_bytes() {
  return runner_in_kernel("launch_local").header().launch_local_bytes;
}

REACH_BUILTIN uint32_t reach_builtin_subgroup_size() { return 1; }
REACH_BUILTIN uint32_t reach_builtin_subgroup_lane() { return 0; }
REACH_BUILTIN uint32_t reach_builtin_subgroup_id() {
  const std::size_t row = (reach_builtin_local_id(2) * reach_builtin_local_size(1)) + reach_builtin_local_id(1);
  return static_cast<uint32_t>((row * reach_builtin_local_size(0)) + reach_builtin_local_id(0));
}
REACH_BUILTIN uint32_t reach_builtin_shuffle(uint32_t value, uint32_t /*lane*/) { return value; }
REACH_BUILTIN uint64_t reach_builtin_ballot(uint32_t predicate) { return predicate != 0 ? 1 : 0; }

REACH_BUILTIN void* reach_builtin_assume_global(const volatile void* pointer) { return const_cast<void*>(pointer); }
REACH_BUILTIN void* reach_builtin_assume_local(const volatile void* pointer) { return const_cast<void*>(pointer); }
void reach_builtin_call_function(uint64_t /*id*/, void (*code)(void*), void* frame) { code(frame); }

REACH_BUILTIN uint32_t reach_builtin_target() { return REACH_TARGET_HOST; }

void reach_plain_item_threw(const char* mangled_type, const char* message) {
  runner_in_kernel("reach_plain_item_threw").fail(mangled_type, message);
}
