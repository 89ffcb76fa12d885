// The results of the JIT, on disk. Processes share it without locks: an entry appears whole, and is checked when read.
#pragma once

#include "format/jit.hpp"

#include <cstdint>
#include <optional>

namespace reach::core::cache {

/// Nothing, unless an intact entry is there and everything that it was built from is unchanged.
std::optional<format::jit_result> find(const std::string& key);
/// A cache that cannot be written to is no error.
void store(const std::string& key, const format::jit_result& result);

struct summary {
  std::string folder;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

summary describe();
void clear();

} // namespace reach::core::cache
