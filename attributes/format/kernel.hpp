// Everything that the compiler tells the runtime about one kernel.
#pragma once

#include "format/failure_kind.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace reach::format {

inline constexpr std::uint32_t no_symbol = ~0U;

/// A data pointer somewhere inside an argument.
struct pointer_field {
  std::uint64_t offset = 0;
  std::string description; ///< Such as "capture 'p'" or "argument 'grid.cells'".
  static void fields(auto& self, auto& visit) { visit(self.offset, self.description); }
};

enum class value_kind : std::uint8_t { none, signed_integer, unsigned_integer, real, boolean, pointer, record };

/// What a launch by name checks of an argument.
struct value_type {
  value_kind kind = value_kind::none;
  std::uint64_t size = 0;
  value_kind target_kind = value_kind::none; ///< Of what a pointer leads to; none if that is unknown.
  std::uint64_t target_size = 0;

  static void fields(auto& self, auto& visit) { visit(self.kind, self.size, self.target_kind, self.target_size); }
};

struct parameter {
  std::string name;
  std::string type; ///< As in the source.
  value_type value;
  std::uint64_t offset = 0; ///< In the block of arguments, which is laid out like a C struct.
  std::vector<pointer_field> pointers;
  std::vector<std::uint64_t> functions; ///< The offsets of the ids of any reach::functions in it.

  static void fields(auto& self, auto& visit) {
    visit(self.name, self.type, self.value, self.offset, self.pointers, self.functions);
  }
};

struct signature {
  std::string name;   ///< As in the source, such as "blas::scale<float>".
  std::string symbol; ///< The entry point's name in every image.
  std::vector<parameter> parameters;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  static void fields(auto& self, auto& visit) {
    visit(self.name, self.symbol, self.parameters, self.size, self.alignment);
  }
};

/// A place where an item can fail.
struct failure_site {
  failure_kind kind = failure_kind::abort;
  std::string exception_type;
  std::string message;
  std::string file;
  std::uint32_t line = 0;
  static void fields(auto& self, auto& visit) {
    visit(self.kind, self.exception_type, self.message, self.file, self.line);
  }
};

/// A pointer in a data block: `addend` plus a host symbol's address or, with no symbol, the block's own.
struct relocation {
  std::uint64_t offset = 0;
  std::uint32_t symbol = no_symbol;
  std::uint64_t addend = 0;
  static void fields(auto& self, auto& visit) { visit(self.offset, self.symbol, self.addend); }
};

/// A host variable that is copied into the data block when the kernel is queued.
struct snapshot {
  std::string name;
  std::uint32_t symbol = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::vector<std::uint64_t> pointers; ///< Offsets, in the variable, of the pointers that the kernel may follow.
  /// For a constant static that the kernel can initialise itself, the index of its guard's snapshot.
  std::uint32_t guard = no_symbol;
  static void fields(auto& self, auto& visit) {
    visit(self.name, self.symbol, self.offset, self.size, self.pointers, self.guard);
  }
};

/// The part of a kernel's data that depends on the running process: `initial`, then the snapshots.
struct data_block {
  std::uint64_t size = 0;
  std::string initial;
  std::vector<relocation> relocations;
  std::vector<snapshot> snapshots;
  static void fields(auto& self, auto& visit) { visit(self.size, self.initial, self.relocations, self.snapshots); }
};

/// The values are those of reach_target.
enum class image_kind : std::uint8_t { host, ptx, amdgcn, spirv };

struct image {
  image_kind kind = image_kind::host;
  std::string target;              ///< Such as "x86-64-v3", "sm_70", "gfx942" or "spirv".
  std::string code;                ///< Empty for the host, whose code is linked into the program.
  std::uint32_t entry = no_symbol; ///< Host: the symbol of an abi::host_entry.
  std::uint64_t item_bytes = 0;    ///< Host: how much memory that entry needs for `items`.
  std::uint32_t merged_items = 1;  ///< How many neighbours in dimension 0 one of the driver's items runs.
  std::uint32_t group_width = 0;   ///< The best size in dimension 0 of a group with several rows, if it knows one.

  static void fields(auto& self, auto& visit) {
    visit(self.kind, self.target, self.code, self.entry, self.item_bytes, self.merged_items, self.group_width);
  }
};

/// Bytes of the arguments that a kernel loads as one value.
struct argument_word {
  std::uint64_t offset = 0;
  std::uint8_t size = 0;

  bool operator==(const argument_word&) const = default;
  static void fields(auto& self, auto& visit) { visit(self.offset, self.size); }
};

struct kernel {
  format::signature signature;
  bool observes_groups = false;     ///< If not, groups may have any size, and the last one may be partly used.
  std::uint8_t dimensions_read = 0; ///< Bit d: it reads an id of dimension d, and ignores items past the range there.
  bool prints = false;
  bool allocates = false;
  std::uint64_t local_bytes = 0; ///< Static local memory; a multiple of abi::launch_local_alignment.
  std::vector<failure_site> failure_sites;
  data_block data;
  std::vector<std::string> symbols; ///< Host symbols whose addresses the kernel needs.
  std::vector<image> images;
  std::string portable_ir;          ///< LLVM bitcode.
  std::vector<std::string> missing; ///< What the device link step has yet to supply. If any, there are no images.
  /// It calls a reach::function. Its IR is not finished, and there are no images, until a launch supplies that.
  bool awaits_functions = false;
  std::vector<argument_word> shape_words;   ///< The integers that decide its addresses, loops and divisions.
  std::vector<argument_word> pointer_words; ///< The pointers that it follows.

  static void fields(auto& self, auto& visit) {
    visit(self.signature, self.observes_groups, self.dimensions_read, self.prints, self.allocates, self.local_bytes,
          self.failure_sites, self.data, self.symbols, self.images, self.portable_ir, self.missing,
          self.awaits_functions, self.shape_words, self.pointer_words);
  }
};

/// Such as "saxpy(float a, const float * x)".
std::string to_string(const signature& source);

/// Why the offsets, sizes and indices in `source` do not fit together; empty if they do.
std::string check(const signature& source);
std::string check(const kernel& source);

/// The kernel in an envelope.
std::string encode(const kernel& source);

/// Reads what `encode` wrote at the start of `bytes`. Returns the reason if it cannot, else nothing.
std::string decode(std::string_view bytes, kernel& result);

} // namespace reach::format
