#pragma once

#include "extract/Extractor.h"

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

  /// Takes out of the host's module what was emitted only for Reach.
  void restore(llvm::Module& M) const;

private:
  clang::CompilerInstance& Compiler;
  bool HadTypeTests;
  std::vector<format::signature> Signatures; ///< Until `annotate`, each symbol is that of the thunk.
};

} // namespace reach
