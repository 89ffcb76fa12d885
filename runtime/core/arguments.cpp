#include "core/arguments.hpp"

#include "core/address_map.hpp"
#include "core/error.hpp"
#include "core/os.hpp"

#include <cstdint>
#include <cstring>

namespace reach::core {

std::string check_pointer(device& on, const void* pointer) {
  const bool is_host = on.info().is_host != 0;
  if (pointer == nullptr || (is_host && !has_gpu_ranges()))
    return {};
  if (const auto range = find_range(pointer)) {
    const bool host_can_use = !range->owner->properties().is_gpu || range->memory != REACH_MEMORY_DEVICE;
    if (range->owner == &on || (is_host && host_can_use))
      return {};
    return concat("points to a buffer of ", range->owner->info().id, ", which ", on.info().id,
                  " cannot use; copy the data to a buffer of ", on.info().id);
  }
  if (is_host || on.backend().can_access(pointer) || !os::is_readable(pointer))
    return {};
  return concat("points to host memory, which ", on.info().id,
                " cannot use; put the data in a reach::buffer and pass its data()");
}

void pack_arguments(device& on, const format::signature& signature, const void* const* arguments, std::byte* block) {
  for (const format::parameter& parameter : signature.parameters) {
    const auto* source = static_cast<const std::byte*>(*arguments++);
    std::memcpy(block + parameter.offset, source, parameter.value.size);
    for (const format::pointer_field& field : parameter.pointers) {
      const std::byte* pointer = nullptr;
      std::memcpy(static_cast<void*>(&pointer), source + field.offset, sizeof pointer);
      // An object in unified memory may well point to what follows it, so its end does not count.
      if (reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(source) < parameter.value.size)
        fail("cannot launch ", signature.name, ": ", field.description,
             " points into the object that holds it, which is copied as bytes; store an index instead");
      if (const std::string problem = check_pointer(on, pointer); !problem.empty())
        fail("cannot launch ", signature.name, ": ", field.description, " ", problem);
    }
  }
}

} // namespace reach::core
