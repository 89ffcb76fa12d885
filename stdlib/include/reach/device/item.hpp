// Where an item is, and how the items of a group wait for each other.
#pragma once

#include <reach/builtins.h>

#include <cstddef>

namespace reach {

inline std::size_t global_id(unsigned dimension = 0) noexcept { return reach_builtin_global_id(dimension); }
inline std::size_t local_id(unsigned dimension = 0) noexcept { return reach_builtin_local_id(dimension); }
inline std::size_t group_id(unsigned dimension = 0) noexcept { return reach_builtin_group_id(dimension); }
inline std::size_t global_size(unsigned dimension = 0) noexcept { return reach_builtin_global_size(dimension); }
inline std::size_t local_size(unsigned dimension = 0) noexcept { return reach_builtin_local_size(dimension); }
inline std::size_t group_count(unsigned dimension = 0) noexcept {
  return global_size(dimension) / local_size(dimension);
}

/// Waits for the group's other items, whose earlier writes to any memory are then visible. Every item that is still
/// running must reach the same call.
inline void barrier() noexcept { reach_builtin_barrier(); }

enum class target : unsigned char {
  host = REACH_TARGET_HOST,
  ptx = REACH_TARGET_PTX,
  amdgcn = REACH_TARGET_AMDGCN,
  spirv = REACH_TARGET_SPIRV,
};

/// A constant in each image, so a branch on it costs nothing.
inline target current_target() noexcept { return static_cast<target>(reach_builtin_target()); }

} // namespace reach
