#pragma once

#include "format/kernel.hpp"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace reach {

/// At the end of the file, it gives the code generator a thunk for each kernel, and adds the kernel's signature to
/// `Found` with the thunk's symbol. It must come before the code generator.
std::unique_ptr<clang::ASTConsumer> createKernelFinder(clang::CompilerInstance& Compiler, std::vector<format::signature>& Found);

} // namespace reach
