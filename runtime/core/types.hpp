// Checks the arguments that come through the C interface.
#pragma once

#include "format/kernel.hpp"

#include <reach/reach.h>

#include <span>

namespace reach::core {

/// Refuses arguments of the wrong count, kind or size. `text` shows the real signature.
void check_types(std::span<const format::parameter> parameters, std::span<const reach_argument> arguments,
                 std::string_view text);
bool matches(const format::value_type& wanted, const reach_type& given);
/// Such as "an 8-byte real".
std::string describe(const reach_type& type);

inline const void* value_of(const reach_argument& argument) {
  return argument.address != nullptr ? argument.address : &argument.bytes;
}

} // namespace reach::core
