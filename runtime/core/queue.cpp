#include "core/queue.hpp"

#include "core/address_map.hpp"
#include "core/arguments.hpp"
#include "core/geometry.hpp"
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
namespace {

/// The shortest prefix of 1, 2 or 4 bytes that repeats to make the pattern, if there is one.
std::span<const std::byte> repeating_unit(std::span<const std::byte> pattern, const void* destination) {
  for (const std::size_t size : {1U, 2U, 4U}) {
    if (pattern.size() % size == 0 && reinterpret_cast<std::uintptr_t>(destination) % size == 0 &&
        std::memcmp(pattern.data(), pattern.data() + size, pattern.size() - size) == 0)
      return pattern.first(size);
  }
  return {};
}

} // namespace

queue::queue(core::device& on) : device_(on) {
  work_->stream = on.backend().open_stream();
  on.pool().attach(work_);
}

queue::~queue() {
  const bool is_usable = device_.is_usable();
  try {
    if (is_usable)
      wait();
  } catch (const error& problem) {
    std::fprintf(stderr, "reach: a queue was destroyed with an error that no wait had reported: %s\n", problem.what());
  }
  device_.pool().detach(*work_);
  const std::scoped_lock held(work_->mutex);
  work_->completed = work_->submitted.load();
  if (is_usable)
    work_->stream.reset();
  else
    std::ignore = work_->stream.release();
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

void queue::submit_in_parts(program& loaded, abi::launch_header& header, std::size_t bytes, const size3& groups) {
  const size3& most = device_.properties().max_groups;
  auto& [x, y, z] = header.first_group;
  size3 part{};
  for (z = 0; z < groups[2]; z += part[2]) {
    for (y = 0; y < groups[1]; y += part[1]) {
      for (x = 0; x < groups[0]; x += part[0]) {
        for (unsigned d = 0; d < abi::dimensions; ++d)
          part[d] = std::min(most[d], groups[d] - header.first_group[d]);
        work_->submit().launch(loaded, header, bytes, part);
      }
    }
  }
}

void queue::launch(kernel& requested, const reach_grid& grid, const void* const* arguments) {
  const format::signature& signature = requested.description().signature;
  struct {
    abi::launch_header header{};
    std::array<std::byte, abi::max_parameter_bytes - sizeof(abi::launch_header)> arguments;
  } parameter;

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
  const format::kernel& description = code->description();
  launch_needs needs{description.observes_groups, description.dimensions_read,
                     state->loaded->general->max_group_items(), description.local_bytes};
  size3 groups = plan_launch(grid, needs, device_.properties(), parameter.header);
  if (groups[0] == 0)
    return;

  const specializer::choice chosen = state->loaded->variants.choose(grid, parameter.header, groups, block);
  program& loaded = chosen.variant != nullptr ? *chosen.variant : *state->loaded->general;
  if (chosen.variant != nullptr && !description.observes_groups && !device_.properties().is_host) {
    needs.max_group_items = loaded.max_group_items();
    needs.merged_items = chosen.merged_items;
    groups = plan_launch(grid, needs, device_.properties(), parameter.header);
  }

  const allocation indirect = device_.pool().allocate_without_waiting(REACH_MEMORY_DEVICE, staged.size(), work_.get());
  parameter.header.arguments = indirect.data();
  if (is_indirect)
    work_->submit().copy(indirect.data(), staged.data(), staged.size());
  provide_services(*code, *state, parameter.header);
  submit_in_parts(loaded, parameter.header, abi::parameter_bytes(signature.size, signature.alignment), groups);
  if (description.prints && device_.properties().is_host)
    output_->flush(*work_);
}

void queue::launch_plain(const reach_grid& grid, void (*item)(const void*), const void* closure) {
  if (!device_.properties().is_host)
    fail("this kernel was built without the Reach plugin, so it runs only on host and serial, not on ",
         device_.info().id, "; build it with reach++");
  abi::launch_header header{};
  const size3 groups = plan_launch(grid, {}, device_.properties(), header);
  if (groups[0] == 0)
    return;
  const auto held = lock();
  work_->submit();
  auto failure = drivers::host::launch_plain(device_.properties(), header, groups, item, closure);
  collect_failure();
  if (!failure_)
    failure_ = std::move(failure);
}

void queue::copy(void* destination, const void* source, std::size_t bytes) {
  if (bytes == 0)
    return;
  if (destination == nullptr || source == nullptr)
    fail("cannot copy ", bytes, " bytes ", source == nullptr ? "from" : "to", " a null pointer");
  bool is_all_ours = true;
  for (const void* end : {static_cast<const void*>(destination), source}) {
    const auto range = find_range(end);
    is_all_ours = is_all_ours && range && range->owner == &device_;
    if (range && range->owner != &device_ && range->owner->properties().is_gpu &&
        range->memory == REACH_MEMORY_DEVICE &&
        range->owner->properties().image_kind != device_.properties().image_kind)
      fail("a queue of ", device_.info().id, " cannot copy a buffer of ", range->owner->info().id);
  }
  const auto held = lock();
  work_->submit().copy(destination, source, bytes);
  if (!is_all_ours)
    work_->synchronize();
}

void queue::fill(void* destination, std::span<const std::byte> pattern, std::size_t count) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(pattern.size(), count, &bytes))
    fail("cannot fill ", count, " elements of ", pattern.size(), " bytes: that exceeds the address space");
  if (bytes == 0)
    return;
  if (const std::string problem = destination == nullptr ? "is null" : check_pointer(device_, destination);
      !problem.empty())
    fail("cannot fill: the destination ", problem);
  const auto held = lock();
  if (const auto unit = repeating_unit(pattern, destination); !unit.empty()) {
    work_->submit().fill(destination, unit, bytes / unit.size());
    return;
  }
  auto* start = static_cast<std::byte*>(destination);
  work_->submit().copy(start, pattern.data(), pattern.size());
  for (std::size_t done = pattern.size(); done < bytes; done *= 2)
    work_->submit().copy(start + done, start, std::min(done, bytes - done));
}

void queue::call(void (*function)(void*), void* context) {
  const auto held = lock();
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
  return {&device_, work_->submit().record()};
}

void queue::wait_for(const event& other) {
  if (other.owner != &device_) {
    other.owner->backend();
    other.marker->wait();
    return;
  }
  const auto held = lock();
  work_->submit().wait_for(*other.marker);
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
  work_->synchronize();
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
