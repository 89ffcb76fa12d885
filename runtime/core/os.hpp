// The runtime's calls of the operating system.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace reach::os {

/// A library that stays loaded for the rest of the process.
class shared_library {
public:
  enum class binding : bool { process_first, own_first };

  /// Opens the first of these names that loads.
  shared_library(std::initializer_list<const char*> names, binding order = binding::process_first);

  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

/// A pointer for each thread, which starts as null. Unlike a thread_local, it outlives the main thread's globals.
class thread_slot {
public:
  /// `destroy` gets the pointer of a thread that ends.
  explicit thread_slot(void (*destroy)(void*));
  [[nodiscard]] void* get() const;
  void set(void* value) const;

private:
  unsigned key_ = 0;
};

/// A shared object that is loaded from memory, until this is destroyed.
class loaded_code {
public:
  explicit loaded_code(std::string_view object);
  loaded_code(const loaded_code&) = delete;
  loaded_code& operator=(const loaded_code&) = delete;
  ~loaded_code();

  [[nodiscard]] void* symbol(const char* name) const;
  /// Leaves it loaded for the rest of the process instead.
  void keep_loaded() { is_kept_ = true; }

private:
  void* handle_;
  std::atomic<bool> is_kept_{false};
};

/// The program or library that an address is in.
struct loaded_file {
  std::string path;
  std::uintptr_t base = 0; ///< What is added to the addresses in the file.
};
loaded_file file_of(const void* address);
/// Null if nothing that is loaded exports it.
void* find_exported(const char* name);

/// Zeroed pages that take no memory until they are touched. Null if they cannot be had.
void* map_pages(std::size_t bytes);
void unmap_pages(void* pages, std::size_t bytes);
/// Makes any access to the first page fault.
void guard_first_page(void* pages);

/// Main memory and swap.
std::uint64_t memory_bytes();
bool is_readable(const void* address);

/// The cores that the calling thread may run on.
std::vector<unsigned> allowed_cores();
void allow_cores(std::span<const unsigned> cores);

/// Empty if the variable is not set.
std::string environment(const char* name);

/// In bytes, a variable that counts from 1 to `most` MiB. Nothing if it is not set; any other value is an error.
std::optional<std::uint64_t> mebibytes_in(const char* name, std::uint64_t most);

/// The system's number for the calling thread.
int thread_id();
bool is_main_thread();

/// Has each later fork call these, any of which may be null.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());
/// How many times this process's ancestors have forked since the first call.
unsigned fork_generation();

/// Whether exit handlers have started to run since the last `watch_exit`. Vendor libraries may be torn down by then.
bool is_exiting();
void watch_exit();

} // namespace reach::os
