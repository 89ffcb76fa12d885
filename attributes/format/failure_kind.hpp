#pragma once

#include <cstdint>

namespace reach::format {

/// The values are those of reach_failure_kind.
enum class failure_kind : std::uint8_t {
  exception,
  assertion,
  abort,
  heap_exhausted,
  stack_overflow,
  unknown_callee,
  global_write,
  invalid_free,
  output_full,
};

} // namespace reach::format
