#pragma once

#include "extract/Extractor.h"
#include "clang/KernelFinder.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace reach {

/// Carries what only the AST knows about a translation unit over to its IR.
class Unit {
public:
  /// Makes Clang emit lines and the types of virtual calls, whatever the user's flags.
  explicit Unit(clang::CompilerInstance& Compiler);

  /// Finds the kernels and writes their thunks. It must come before the code generator, and must not outlive this.
  std::unique_ptr<clang::ASTConsumer> createConsumer();

  /// Turns markers into attributes, says which functions are from headers, and returns the kernels.
  std::vector<KernelSource> annotate(llvm::Module& M);
  /// Asks, before parsing, for `hostFunctions`.
  void exportHostFunctions() { Marked.WantsHostFunctions = true; }
  /// After `annotate`. Their symbols are those of functions in the module.
  std::vector<format::host_function> hostFunctions() { return std::move(Marked.HostFunctions); }

  /// Takes out of the host's module what was emitted only for Reach.
  void restore(llvm::Module& M) const;

private:
  clang::CompilerInstance& Compiler;
  bool HadTypeTests;
  MarkedFunctions Marked;
};

} // namespace reach
