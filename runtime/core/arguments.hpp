// Packs a launch's arguments, and refuses pointers that would make the device fault.
#pragma once

#include "core/device.hpp"

namespace reach::core {

/// Why kernels on `on` cannot follow this pointer, as the end of a sentence; empty if they can. An address that leads
/// nowhere passes, since it may be the base of an offset.
std::string check_pointer(device& on, const void* pointer);

/// Copies each argument to its place in `block`.
void pack_arguments(device& on, const format::signature& signature, const void* const* arguments, std::byte* block);

} // namespace reach::core
