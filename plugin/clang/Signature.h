#pragma once

#include "format/module.hpp"

#include <optional>

namespace clang {
class FunctionDecl;
class Sema;
} // namespace clang

namespace reach {

/// Lays out a kernel's parameters as a block of bytes; the symbol is left empty. Nothing, after reporting errors, if
/// the function cannot be a kernel or a parameter cannot be copied as bytes.
std::optional<format::signature> describeKernel(clang::Sema& S, const clang::FunctionDecl& Kernel);

/// Lays out a host function's parameters and then its result. A reference is a pointer. The symbols are left empty.
format::host_function describeHostFunction(const clang::FunctionDecl& Function);

} // namespace reach
