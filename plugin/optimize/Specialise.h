#pragma once

#include "format/jit.hpp"

namespace llvm {
class Module;
} // namespace llvm

namespace reach {

/// Builds what is assumed of a launch into a kernel's portable IR. No result changes: it folds integers and adds facts,
/// and floating-point operations stay as they were decided.
void specialise(llvm::Module& M, const format::kernel& Kernel, const format::assumptions& Assumed);

} // namespace reach
