// A .rmod file. docs/formats.md gives the layout.
#pragma once

#include "format/kernel.hpp"

namespace reach::format {

/// The one symbol that a module's host code exports: the addresses of module::symbols.
inline constexpr const char* symbol_table_name = "reach_module_symbols";
/// If it is among those, a `void()` that runs the constructors of globals.
inline constexpr const char* initialiser_name = "reach.initialise";

struct host_function {
  format::signature signature; ///< Its block also holds the result. Its symbol is the function itself.
  parameter result;
  std::string thunk; ///< The symbol of a `void(char* block)`; empty unless all values can be copied as bytes.

  static void fields(auto& self, auto& visit) { visit(self.signature, self.result, self.thunk); }
};

struct module {
  std::string host_triple;
  std::vector<std::string> host_features; ///< What host functions need of the CPU, in LLVM's names.
  std::vector<kernel> kernels;
  std::vector<host_function> host_functions;
  std::vector<std::string> symbols;
  std::string host_code; ///< An ELF shared object; empty if there are no symbols.

  static void fields(auto& self, auto& visit) {
    visit(self.host_triple, self.host_features, self.kernels, self.host_functions, self.symbols, self.host_code);
  }
};

/// Such as "int twice(int x)".
std::string to_string(const host_function& source);

std::string encode(const module& source);
/// Returns the reason if it cannot, else nothing.
std::string decode(std::string_view bytes, module& result);

} // namespace reach::format
