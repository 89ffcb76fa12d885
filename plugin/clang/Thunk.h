#pragma once

#include "format/module.hpp"

#include <llvm/ADT/StringRef.h>

namespace clang {
class FunctionDecl;
class Sema;
} // namespace clang

namespace reach {

/// Writes `void Symbol(char* arguments)`, which calls a kernel with the values in a block of arguments, so that Clang
/// and not Reach knows the host's calling convention. It first passes the kernel to reach_builtin_kernel_record, which
/// tells in IR which function the kernel is. Null if Clang reported an error.
clang::FunctionDecl* createThunk(clang::Sema& S, clang::FunctionDecl& Kernel, const format::signature& Signature,
                                 llvm::StringRef Symbol);

/// The same for a host function, whose result goes to its place in the block. Where some value cannot be copied as
/// bytes, the thunk only tells which function it is.
clang::FunctionDecl* createThunk(clang::Sema& S, clang::FunctionDecl& Function, const format::host_function& Described,
                                 llvm::StringRef Symbol);

} // namespace reach
