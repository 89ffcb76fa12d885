// Compiles through the cache and libreach-jit, which is opened on the first miss.
#pragma once

#include "format/jit.hpp"

namespace reach::core {

/// Each throws if it fails. `without_jit` ends the message if the library is not installed.
format::jit_result compile(const format::source_job& job);
format::jit_result compile(const format::kernel_job& job, std::string_view without_jit);

bool is_jit_installed();

} // namespace reach::core
