#include "core/queue.hpp"

#include "core/arguments.hpp"
#include "drivers/host/plain_launch.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

namespace reach::core {

queue::queue(core::device& on, std::unique_ptr<stream> opened) : device_(on) {
  work_->stream = std::move(opened);
  if (trace::is_on())
    trace_ = std::make_unique<queue_trace>(on.info().id, *work_->stream);
  on.pool().attach(work_);
}

queue::~queue() {
  const bool is_usable = device_.is_usable();
  recording_.reset();
  try {
    if (is_usable)
      wait();
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "reach: a queue was destroyed with an error that no wait had reported: %s\n", problem.what());
  }
  device_.pool().detach(*work_);
  const std::scoped_lock held(work_->mutex);
  work_->completed = work_->submitted.load();
  if (is_usable) {
    trace_.reset();
    work_->stream.reset();
  } else {
    std::ignore = new (std::nothrow) std::tuple(std::move(work_->stream), std::move(trace_), std::move(replayed_));
  }
}

void* queue::share_stream() {
  const auto held = lock();
  refuse_while_recording("use the native stream");
  void* native = work_->stream->native();
  work_->is_shared = true;
  work_->submit();
  return native;
}

std::unique_lock<std::recursive_mutex> queue::lock() {
  device_.backend();
  return std::unique_lock(work_->mutex);
}

queue::kernel_use& queue::use(kernel& code) {
  auto known = uses_.find(code.serial());
  if (known == uses_.end()) {
    if (uses_.size() >= uses_to_purge_at_) {
      std::erase_if(uses_, [](const auto& each) { return each.second.source.expired(); });
      uses_to_purge_at_ = 2 * (uses_.size() + 1);
    }
    kernel_use fresh{.source = code.weak_from_this(), .in_flight = {}, .loaded = code.load(device_), .data = {}};
    known = uses_.emplace(code.serial(), std::move(fresh)).first;
  }
  kernel_use& state = known->second;
  if (!state.in_flight) {
    in_flight_.push_back(&state);
    state.in_flight = code.shared_from_this();
  }
  return state;
}

void queue::provide_services(kernel& code, kernel_use& state, abi::launch_header& header) {
  const format::kernel& description = code.description();
  header.kernel = code.serial();
  if (description.data.size != 0) {
    if (!state.data)
      state.data.emplace(device_, code);
    header.data = state.data->refresh(code, *work_);
  }
  if (!description.failure_sites.empty()) {
    if (failure_record_.data() == nullptr) {
      failure_record_ = device_.pool().allocate_without_waiting(REACH_MEMORY_PINNED, sizeof(abi::failure_record));
      new (failure_record_.data()) abi::failure_record{};
    }
    header.failure = static_cast<abi::failure_record*>(failure_record_.data());
  }
  if (description.prints) {
    if (!output_)
      output_.emplace(device_, *work_);
    header.output = output_->log();
    may_have_printed_ = true;
  }
  if (description.allocates) {
    if (heap_ == nullptr)
      heap_ = device_.heap().acquire(*work_);
    header.heap = heap_;
  }
}

void queue::show_host_output(const kernel& code) {
  if (code.description().prints && device_.properties().is_host)
    output_->flush(*work_);
}

void queue::launch(kernel& requested, const reach_grid& grid, const void* const* arguments) {
  const format::signature& signature = requested.description().signature;
  launch_parameter parameter;

  const auto held = lock();
  const bool is_indirect = abi::passes_indirectly(signature.size, signature.alignment);
  std::vector<std::byte> staged(is_indirect ? signature.size : 0);
  std::byte* block = is_indirect ? staged.data() : parameter.arguments.data();
  if (std::ranges::count(grid.items, 0) == 0)
    pack_arguments(device_, signature, arguments, block);
  else if (requested.description().awaits_functions)
    return;

  kernel* code = &requested;
  kernel_use* state = &use(*code);
  while (state->loaded == nullptr) {
    code = &code->completed(device_, block);
    state = &use(*code);
  }
  const launch_plan plan(device_.properties(), code->description(), *state->loaded, grid, parameter.header, block);
  if (plan.is_empty())
    return;
  provide_services(*code, *state, parameter.header);
  if (graph* into = recording()) [[unlikely]] {
    record_launch(*into, *state, grid, parameter, block);
    return;
  }

  const allocation indirect = device_.pool().allocate_without_waiting(REACH_MEMORY_DEVICE, staged.size(), work_.get());
  parameter.header.arguments = indirect.data();
  if (is_indirect)
    work_->submit().copy(indirect.data(), staged.data(), staged.size());
  submit("launch", [&] { return name_of_launch(signature.name, grid); }, [&](stream& to) { plan.submit(to); });
  show_host_output(*code);
}

size3 queue::plan_plain(const reach_grid& grid, abi::launch_header& header) const {
  if (!device_.properties().is_host)
    fail("this kernel was built without the Reach plugin, so it runs only on host and serial, not on ",
         device_.info().id, "; build it with reach++");
  return plan_launch(grid, {}, device_.properties(), header);
}

void queue::run_plain(const abi::launch_header& header, const size3& groups, void (*item)(const void*),
                      const void* closure) {
  auto failure = drivers::host::launch_plain(device_.properties(), header, groups, item, closure);
  collect_failure();
  if (!failure_)
    failure_ = std::move(failure);
}

void queue::launch_plain(const reach_grid& grid, void (*item)(const void*), const void* closure) {
  abi::launch_header header{};
  const size3 groups = plan_plain(grid, header);
  if (groups[0] == 0)
    return;
  const auto held = lock();
  refuse_while_recording("run a borrowed closure");
  submit(
      "launch", [&] { return name_of_launch(plain_name, grid); },
      [&](stream& /*to*/) { run_plain(header, groups, item, closure); });
}

void queue::call(void (*function)(void*), void* context) {
  const auto held = lock();
  refuse_while_recording("queue a host call");
  work_->submit().call(function, context);
}

void queue::call(std::function<void()> function) {
  using job = std::pair<queue*, std::function<void()>>;
  auto queued = std::make_unique<job>(this, std::move(function));
  const auto run = [](void* context) {
    const std::unique_ptr<job> started(static_cast<job*>(context));
    try {
      started->second();
    } catch (...) {
      const std::scoped_lock lock(started->first->callback_mutex_);
      if (!started->first->callback_failure_)
        started->first->callback_failure_ = std::current_exception();
    }
  };
  call(run, queued.get());
  std::ignore = queued.release();
}

event queue::record() {
  const auto held = lock();
  refuse_while_recording("record an event");
  return {&device_, work_->submit().record()};
}

void queue::wait_for(const event& other) {
  auto held = lock();
  refuse_while_recording("wait for an event");
  if (other.owner == &device_ || device_.backend().shares_with(other.owner->backend())) {
    work_->submit().wait_for(*other.marker);
    return;
  }
  // Waiting in a callback instead could deadlock, since a driver may run all its callbacks on one thread.
  held.unlock();
  other.marker->wait();
}

void queue::collect_failure() {
  auto* record = static_cast<abi::failure_record*>(failure_record_.data());
  if (record == nullptr || record->site == 0)
    return;
  const abi::failure_record failed = std::exchange(*record, {});
  for (kernel_use* state : in_flight_) {
    if (state->data)
      state->data->invalidate();
    if (const kernel& code = *state->in_flight; code.serial() == failed.kernel && !failure_)
      failure_ = {code.name(), code.description().failure_sites.at(failed.site - 1), std::to_array(failed.item)};
  }
}

void queue::wait() {
  const auto held = lock();
  refuse_while_recording("wait");
  work_->synchronize();
  replayed_.clear();
  if (trace_)
    trace_->flush();
  if (std::exchange(may_have_printed_, false) && output_)
    output_->flush(*work_);
  if (std::exchange(heap_, nullptr) != nullptr)
    device_.heap().release(*work_);
  collect_failure();
  for (kernel_use* state : in_flight_)
    state->in_flight.reset();
  in_flight_.clear();
  if (auto failure = std::exchange(failure_, std::nullopt))
    throw kernel_error(std::move(*failure));
  const std::scoped_lock callbacks(callback_mutex_);
  if (callback_failure_)
    std::rethrow_exception(std::exchange(callback_failure_, nullptr));
}

} // namespace reach::core
