#include "api/boundary.hpp"
#include "core/arguments.hpp"

using namespace reach;
using namespace reach::api;

struct reach_buffer {
  void* data = nullptr;
  core::allocation owned;
  core::device* borrower = nullptr; ///< Set if the memory is someone else's.
  std::shared_ptr<void> loan;
};

namespace {

template <class Initialise>
reach_status create(reach_queue* queue, std::size_t element_bytes, std::size_t count, reach_memory memory,
                    reach_buffer** buffer, const Initialise& initialise) {
  return guarded([&] {
    reach_buffer*& result = required(buffer, "result");
    required(queue, "queue");
    if (static_cast<unsigned>(memory) > REACH_MEMORY_UNIFIED)
      core::fail("unknown kind of memory ", static_cast<int>(memory));
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(element_bytes, count, &bytes))
      core::fail("cannot allocate ", count, " elements of ", element_bytes, " bytes: that exceeds the address space");
    core::allocation owned = queue->allocate(memory, bytes);
    void* data = owned.data();
    initialise(data);
    result = new reach_buffer{.data = data, .owned = std::move(owned), .borrower = nullptr};
  });
}

} // namespace

reach_status reach_buffer_create(reach_queue* queue, size_t bytes, reach_memory memory, reach_buffer** buffer) {
  return create(queue, 1, bytes, memory, buffer, [](void* /*data*/) {});
}

reach_status reach_buffer_create_filled(reach_queue* queue, const void* element, size_t element_bytes, size_t count,
                                        reach_memory memory, reach_buffer** buffer) {
  return create(queue, element_bytes, count, memory, buffer, [&](void* data) {
    queue->initialise(data, {&required(static_cast<const std::byte*>(element), "element"), element_bytes}, count);
  });
}

reach_status reach_buffer_create_from(reach_queue* queue, const void* source, size_t bytes, reach_memory memory,
                                      reach_buffer** buffer) {
  return create(queue, 1, bytes, memory, buffer, [&](void* data) { queue->initialise(data, source, bytes); });
}

reach_status reach_buffer_wrap(reach_device* device, void* data, size_t bytes, reach_buffer** buffer) {
  return guarded([&] {
    reach_buffer*& result = required(buffer, "result");
    if (bytes != 0) {
      const std::string problem = data == nullptr ? "is null" : core::check_pointer(unwrap(device), data);
      if (!problem.empty())
        core::fail("cannot wrap a pointer that ", problem);
    }
    result =
        new reach_buffer{.data = data, .owned = {}, .borrower = &unwrap(device), .loan = core::add_loan(data, bytes)};
  });
}

void reach_buffer_destroy(reach_buffer* buffer) {
  // A driver's error is sticky, so the queue's own next wait reports it.
  if (buffer != nullptr && buffer->borrower != nullptr && buffer->borrower->is_usable())
    guarded([&] { buffer->borrower->pool().synchronize(); });
  delete buffer;
}

void* reach_buffer_data(const reach_buffer* buffer) { return buffer == nullptr ? nullptr : buffer->data; }
