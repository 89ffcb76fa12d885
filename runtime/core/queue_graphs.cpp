// The part of a queue that records graphs and replays them.
#include "core/queue.hpp"

#include <cstring>

namespace reach::core {

void queue::begin_recording() {
  const auto held = lock();
  if (recording_)
    fail("the queue is already recording a graph");
  recording_ = std::make_unique<graph>(device_, work_);
  recorder_ = std::this_thread::get_id();
}

std::unique_ptr<graph> queue::end_recording() {
  const auto held = lock();
  if (recording() == nullptr)
    fail("this thread is not recording a graph on the queue");
  std::unique_ptr<graph> finished = std::move(recording_);
  finished->captured();
  return finished;
}

bool queue::is_recording() {
  const auto held = lock();
  return recording() != nullptr;
}

void queue::refuse_while_recording(const char* action) const {
  if (recording() != nullptr)
    fail("cannot ", action, " while recording a graph, which holds only launches, copies and fills");
}

void queue::record_launch(graph& into, const kernel_use& state, const reach_grid& grid,
                          const launch_parameter& parameter, const std::byte* block) {
  const format::signature& signature = state.in_flight->description().signature;
  recorded_launch& kept = into.keep({state.in_flight, state.loaded, grid, parameter, {block, block + signature.size}});
  if (abi::passes_indirectly(signature.size, signature.alignment))
    kept.parameter.header.arguments = into.keep_copy(*work_, block, signature.size);
  into.add({"launch", name_of_launch(signature.name, kept.grid), [this, &kept](stream& to) {
              const launch_plan plan = kept.plan(device_);
              kept.is_specialized = plan.is_specialized();
              plan.submit(to);
              show_host_output(*kept.code);
            }});
}

void queue::record_plain(const reach_grid& grid, void (*item)(const void*), const std::shared_ptr<void>& closure,
                         std::size_t bytes) {
  const auto held = lock();
  graph* into = recording();
  if (into == nullptr)
    fail("this thread is not recording a graph on the queue");
  abi::launch_header header{};
  const size3 groups = plan_plain(grid, header);
  if (groups[0] == 0)
    return;
  // Nothing describes the closure, so any word of it may be a pointer.
  for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
    const void* word = nullptr;
    std::memcpy(static_cast<void*>(&word), static_cast<const std::byte*>(closure.get()) + at, sizeof word);
    into->keep_buffer_at(word);
  }
  into->add({"launch", name_of_launch(plain_name, grid),
             [=, this](stream& /*to*/) { run_plain(header, groups, item, closure.get()); }});
}

void queue::record_copy(graph& into, void* destination, const void* source, std::size_t bytes) {
  for (const void* end : {static_cast<const void*>(destination), source}) {
    const auto range = find_range(end);
    if (range && range->owner != &device_)
      fail("a graph of ", device_.info().id, " cannot copy a buffer of ", range->owner->info().id);
    if (!into.keep_buffer_at(end) && (device_.properties().is_host || !device_.backend().can_access(end)))
      fail("a graph cannot copy ", end == source ? "from" : "to",
           " ordinary host memory, which may be gone by the replay; use a pinned buffer");
  }
  into.add({"copy", name_of_bytes(bytes), [=](stream& to) { to.copy(destination, source, bytes); }});
}

void queue::replay(graph& recorded) {
  const auto held = lock();
  refuse_while_recording("replay");
  if (!recorded.belongs_to(work_))
    fail("a graph is replayed on the queue that recorded it");
  recorded.check_borrowed();
  // The addresses in the recorded headers stay the same. What lies at them has to be brought up to date.
  for (const std::shared_ptr<kernel>& code : recorded.kernels()) {
    abi::launch_header unused{};
    provide_services(*code, use(*code), unused);
  }
  if (const std::shared_ptr<captured_work> whole = recorded.captured()) {
    replayed_.insert(whole);
    submit("replay", [&] { return concat(recorded.steps().size(), " steps"); }, [&](stream& to) { whole->replay(to); });
    return;
  }
  for (const graph::step& each : recorded.steps())
    submit(each.category, [&] { return each.name; }, each.submit);
}

} // namespace reach::core
