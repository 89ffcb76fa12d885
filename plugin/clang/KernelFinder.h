#pragma once

#include "format/module.hpp"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace reach {

/// The functions that have thunks. Each signature's symbol is its thunk's.
struct MarkedFunctions {
  bool WantsHostFunctions = false;
  std::vector<format::signature> Kernels;
  std::vector<format::host_function> HostFunctions;
};

/// At the end of the file, it gives the code generator a thunk for each marked function, and adds that to `Found`. It
/// must come before the code generator.
std::unique_ptr<clang::ASTConsumer> createKernelFinder(clang::CompilerInstance& Compiler, MarkedFunctions& Found);

} // namespace reach
