// The part of a queue that copies and fills.
#include "core/arguments.hpp"
#include "core/queue.hpp"

#include <algorithm>
#include <cstring>

namespace reach::core {
namespace {

constexpr std::size_t staging_bytes = std::size_t{4} << 20U;

/// The shortest prefix of 1, 2 or 4 bytes that repeats to make the pattern, if there is one.
std::span<const std::byte> repeating_unit(std::span<const std::byte> pattern, const void* destination) {
  for (const std::size_t size : {1U, 2U, 4U}) {
    if (pattern.size() % size == 0 && reinterpret_cast<std::uintptr_t>(destination) % size == 0 &&
        std::memcmp(pattern.data(), pattern.data() + size, pattern.size() - size) == 0)
      return pattern.first(size);
  }
  return {};
}

/// `unit` is the pattern's repeating unit. Only without one is `pattern` read, by the stream.
void submit_fill(stream& to, void* destination, std::size_t bytes, std::span<const std::byte> unit,
                 std::span<const std::byte> pattern) {
  if (!unit.empty()) {
    to.fill(destination, unit, bytes / unit.size());
    return;
  }
  auto* start = static_cast<std::byte*>(destination);
  to.copy(start, pattern.data(), pattern.size());
  for (std::size_t done = pattern.size(); done < bytes; done *= 2)
    to.copy(start + done, start, std::min(done, bytes - done));
}

std::size_t bytes_to_fill(device& on, const void* destination, std::size_t pattern_bytes, std::size_t count) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(pattern_bytes, count, &bytes))
    fail("cannot fill ", count, " elements of ", pattern_bytes, " bytes: that exceeds the address space");
  if (bytes == 0)
    return 0;
  if (const std::string problem = destination == nullptr ? "is null" : check_pointer(on, destination); !problem.empty())
    fail("cannot fill: the destination ", problem);
  return bytes;
}

bool has_bytes_to_copy(const void* destination, const void* source, std::size_t bytes) {
  if (bytes != 0 && (destination == nullptr || source == nullptr))
    fail("cannot copy ", bytes, " bytes ", source == nullptr ? "from" : "to", " a null pointer");
  return bytes != 0;
}

/// One end of a copy on a queue of `on`.
struct copy_end {
  bool is_ours = false;
  device* keeper = nullptr; ///< Set if the queue's driver cannot reach it, to the device whose driver can.

  copy_end(device& on, const void* address) {
    const auto range = find_range(address);
    is_ours = range && range->owner == &on;
    if (range && !is_ours && range->memory == REACH_MEMORY_DEVICE && !range->owner->properties().is_host &&
        !on.backend().shares_with(range->owner->backend()))
      keeper = range->owner;
  }
};

/// For drivers that do not know each other's memory.
void copy_through_host(stream& writer, void* destination, stream& reader, const void* source, std::size_t bytes) {
  std::vector<std::byte> staging(std::min(bytes, staging_bytes));
  for (std::size_t done = 0; done < bytes; done += staging.size()) {
    const std::size_t piece = std::min(staging.size(), bytes - done);
    reader.copy(staging.data(), static_cast<const std::byte*>(source) + done, piece);
    reader.synchronize();
    writer.copy(static_cast<std::byte*>(destination) + done, staging.data(), piece);
  }
  writer.synchronize();
}

} // namespace

void queue::copy_now(void* destination, const void* source, std::size_t bytes) {
  const copy_end into(device_, destination);
  const copy_end from(device_, source);
  submit(
      "copy", [&] { return name_of_bytes(bytes); },
      [&](stream& own) {
        if (into.keeper == nullptr && from.keeper == nullptr) {
          own.copy(destination, source, bytes);
          return;
        }
        own.synchronize();
        const auto writer = into.keeper != nullptr ? into.keeper->backend().open_stream() : nullptr;
        const auto reader = from.keeper != nullptr ? from.keeper->backend().open_stream() : nullptr;
        copy_through_host(writer ? *writer : own, destination, reader ? *reader : own, source, bytes);
      });
  if (!into.is_ours || !from.is_ours)
    work_->synchronize();
}

void queue::copy(void* destination, const void* source, std::size_t bytes) {
  if (!has_bytes_to_copy(destination, source, bytes))
    return;
  const auto held = lock();
  if (graph* into = recording())
    record_copy(*into, destination, source, bytes);
  else
    copy_now(destination, source, bytes);
}

void queue::fill_now(void* destination, std::span<const std::byte> pattern, std::size_t bytes) {
  submit(
      "fill", [&] { return name_of_bytes(bytes); },
      [&](stream& to) { submit_fill(to, destination, bytes, repeating_unit(pattern, destination), pattern); });
}

void queue::record_fill(graph& into, void* destination, std::span<const std::byte> pattern, std::size_t bytes) {
  into.keep_buffer_at(destination);
  const std::span<const std::byte> unit = repeating_unit(pattern, destination);
  const void* kept = unit.empty() ? into.keep_copy(*work_, pattern.data(), pattern.size()) : nullptr;
  const std::span copied(static_cast<const std::byte*>(kept), unit.empty() ? pattern.size() : 0);
  into.add({"fill", name_of_bytes(bytes), [=, unit = std::vector(unit.begin(), unit.end())](stream& to) {
              submit_fill(to, destination, bytes, unit, copied);
            }});
}

void queue::fill(void* destination, std::span<const std::byte> pattern, std::size_t count) {
  const std::size_t bytes = bytes_to_fill(device_, destination, pattern.size(), count);
  if (bytes == 0)
    return;
  const auto held = lock();
  if (graph* into = recording())
    record_fill(*into, destination, pattern, bytes);
  else
    fill_now(destination, pattern, bytes);
}

allocation queue::allocate(reach_memory memory, std::size_t bytes) {
  allocation made = device_.pool().allocate(memory, bytes, work_.get());
  const auto held = lock();
  if (graph* into = recording())
    into->keep_buffer_at(made.data());
  return made;
}

void queue::initialise(void* buffer, std::span<const std::byte> pattern, std::size_t count) {
  const std::size_t bytes = bytes_to_fill(device_, buffer, pattern.size(), count);
  if (bytes == 0)
    return;
  const auto held = lock();
  fill_now(buffer, pattern, bytes);
  if (graph* into = recording())
    record_fill(*into, buffer, pattern, bytes);
  work_->synchronize();
}

void queue::initialise(void* buffer, const void* source, std::size_t bytes) {
  if (!has_bytes_to_copy(buffer, source, bytes))
    return;
  const auto held = lock();
  copy_now(buffer, source, bytes);
  if (graph* into = recording()) {
    // Another buffer's contents can differ at each replay.
    const auto range = find_range(source);
    record_copy(*into, buffer, range ? source : into->keep_copy(*work_, buffer, bytes), bytes);
  }
  work_->synchronize();
}

} // namespace reach::core
