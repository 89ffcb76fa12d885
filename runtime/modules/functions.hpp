// The bodies of reach::functions. Their handles are plain values, so each stays for the rest of the process.
#pragma once

#include "config/build_options.hpp"
#include "core/kernel.hpp"

#include <cstdint>

namespace reach::core {

reach_function compile_function(std::string_view type, std::string_view source, const build_options& options);

/// Null if the id is not one that compile_function gave.
const kernel* find_function(std::uint64_t id);

} // namespace reach::core
