// The runtime's calls of the operating system.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

namespace reach::os {

/// A library that stays loaded for the rest of the process.
class shared_library {
public:
  /// Opens the first of these names that loads.
  shared_library(std::initializer_list<const char*> names);

  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

/// Zeroed pages that take no memory until they are touched. Null if they cannot be had.
void* map_pages(std::size_t bytes);
void unmap_pages(void* pages, std::size_t bytes);
/// Makes any access to the first page fault.
void guard_first_page(void* pages);

/// Main memory and swap.
std::uint64_t memory_bytes();
bool is_readable(const void* address);

/// Empty if the variable is not set.
std::string environment(const char* name);

/// How many times this process's ancestors have forked since the first call.
unsigned fork_generation();

/// Whether exit handlers have started to run since the last `watch_exit`. Vendor libraries may be torn down by then.
bool is_exiting();
void watch_exit();

} // namespace reach::os
