// What libreach asks of libreach-jit. Both are of one release, so none of this is versioned.
#pragma once

#include "format/kernel.hpp"

#include <cstdint>
#include <cstring>

namespace reach::format {

struct source_file {
  std::string path;
  std::string text;

  static void fields(auto& self, auto& visit) { visit(self.path, self.text); }
};

/// The names by which the JIT finds what libreach appended to a source.
inline constexpr const char* instance_name = "reach_instance";
inline constexpr const char* function_body_name = "reach_function_body";
inline constexpr const char* function_host_name = "reach_function_host";

struct source_job {
  enum class purpose : std::uint8_t {
    file,     ///< `targets` is as for --reach-targets.
    module,   ///< It has exactly those targets, and exports its variables for instances to share.
    instance, ///< It has only the kernel that `instance_name` points to.
    function, ///< Its kernel `function_body_name` is for other kernels to inline.
  };

  purpose use = purpose::module;
  std::vector<source_file> sources;
  std::vector<std::string> flags;
  std::vector<std::string> definitions; ///< Each is a #define line.
  std::vector<std::string> entries;     ///< Unmarked functions that are to be kernels.
  std::string targets;

  static void fields(auto& self, auto& visit) {
    visit(self.use, self.sources, self.flags, self.definitions, self.entries, self.targets);
  }
};

struct supplied_function {
  std::uint64_t id = 0;
  std::vector<std::uint64_t> offsets; ///< Where the arguments hold that id.
  std::string ir;

  /// What a kernel that has inlined it calls one of its host symbols.
  static std::string symbol(std::uint64_t id, std::string_view name) {
    return std::to_string(id) + ':' + std::string(name);
  }
  static void fields(auto& self, auto& visit) { visit(self.id, self.offsets, self.ir); }
};

struct known_word {
  argument_word word;
  std::uint64_t value = 0;

  bool operator==(const known_word&) const = default;
  static void fields(auto& self, auto& visit) { visit(self.word, self.value); }
};

struct known_pointer {
  std::uint8_t alignment = 1;
  std::uint8_t buffer = 0; ///< Pointers with different numbers, neither 0, are into different buffers.

  bool operator==(const known_pointer&) const = default;
  static void fields(auto& self, auto& visit) { visit(self.alignment, self.buffer); }
};

/// What is true of every launch of a specialised kernel.
struct assumptions {
  std::vector<known_word> words;
  std::vector<known_pointer> pointers; ///< For each of kernel::pointer_words, or empty.
  std::vector<std::uint64_t> items;    ///< The range, or empty.
  std::vector<std::uint64_t> group;    ///< The group size, or empty.
  bool has_small_range = false;        ///< It has under 2^31 items, and the driver takes it in one launch.

  bool is_forced = false; ///< Optimisations that pay only for large ranges are wanted for any.

  bool operator==(const assumptions&) const = default;
  static void fields(auto& self, auto& visit) {
    visit(self.words, self.pointers, self.items, self.group, self.has_small_range, self.is_forced);
  }
};

/// Builds a module with one image of a kernel that is already compiled.
struct kernel_job {
  format::kernel kernel; ///< With no images.
  std::string target;
  std::string program; ///< If the kernel has `missing` names, the file whose device IR supplies them.
  std::vector<supplied_function> functions;
  assumptions assumed;

  static void fields(auto& self, auto& visit) {
    visit(self.kernel, self.target, self.program, self.functions, self.assumed);
  }
};

/// Something in the file system that a result depends on.
struct dependency {
  enum class state : std::uint8_t { absent, folder, file };

  std::string path;
  state found = state::absent;
  std::string stamp;  ///< If the file still has this, it has not been written to. Empty if it was too new to tell.
  std::string digest; ///< Of its contents. Empty if only the stamp counts.

  static void fields(auto& self, auto& visit) { visit(self.path, self.found, self.stamp, self.digest); }
};

struct jit_result {
  std::string module; ///< Empty if it failed.
  std::string log;
  std::vector<dependency> dependencies;
  bool is_cacheable = true;

  static void fields(auto& self, auto& visit) { visit(self.module, self.log, self.dependencies, self.is_cacheable); }
};

/// libreach-jit's entry points take the bytes of a job, and call `reply` once with those of a jit_result.
using jit_entry = void(const char* job, std::size_t size, void (*reply)(void*, const char*, std::size_t),
                       void* context);

} // namespace reach::format
