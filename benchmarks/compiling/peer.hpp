// The compiler that Reach's JIT is timed against.
#pragma once

#include <functional>

namespace peer {

extern const char* const name;
/// Reach's device for the same hardware.
extern const char* const device;

/// Opens the device. What it returns compiles, launches and waits for a saxpy kernel with this constant in it.
std::function<void(int)> open();

} // namespace peer
