#include "core/graph.hpp"

#include "core/address_map.hpp"
#include "core/error.hpp"
#include "core/trace.hpp"

#include <algorithm>
#include <cstring>

namespace reach::core {

recorded_launch& graph::keep(recorded_launch launch) {
  for (const format::parameter& parameter : launch.code->description().signature.parameters) {
    for (const format::pointer_field& field : parameter.pointers) {
      const void* pointer = nullptr;
      std::memcpy(static_cast<void*>(&pointer), &launch.block[parameter.offset + field.offset], sizeof pointer);
      keep_buffer_at(pointer);
    }
  }
  kernels_.insert(launch.code);
  return launches_.emplace_back(std::move(launch));
}

bool graph::keep_buffer_at(const void* address) {
  if (const auto range = find_range(address)) {
    auto* start = reinterpret_cast<void*>(range->start);
    allocation& kept = memory_[start];
    if (kept.data() == nullptr)
      kept = range->owner->pool().share(range->memory, start, range->bytes);
    return true;
  }
  const std::weak_ptr<void> loan = find_loan(address);
  if (!loan.expired())
    borrowed_.insert(loan);
  return !loan.expired();
}

void* graph::keep_copy(timeline& work, const void* source, std::size_t bytes) {
  allocation copy = device_.pool().allocate_without_waiting(REACH_MEMORY_DEVICE, bytes, &work);
  void* data = copy.data();
  work.submit().copy(data, source, bytes);
  memory_[data] = std::move(copy);
  return data;
}

void graph::check_borrowed() const {
  if (std::ranges::any_of(borrowed_, [](const auto& loan) { return loan.expired(); }))
    fail("cannot replay the graph: it uses a wrapped buffer that has been destroyed");
}

std::shared_ptr<captured_work> graph::captured() {
  if (!can_capture_ || steps_.empty())
    return nullptr;
  bool is_stale = !captured_;
  // Planning also tells the specialiser how often each launch runs.
  for (recorded_launch& launch : launches_) {
    if (captured_ && !launch.is_specialized && launch.plan(device_).is_specialized())
      is_stale = true;
  }
  if (!is_stale)
    return captured_;
  try {
    captured_ = device_.backend().capture([&](stream& to) {
      for (const step& each : steps_)
        each.submit(to);
    });
  } catch (const error& problem) {
    const trace::activity note("replay", concat("goes step by step: ", problem.what()));
    captured_ = nullptr;
  }
  can_capture_ = captured_ != nullptr;
  return captured_;
}

} // namespace reach::core
