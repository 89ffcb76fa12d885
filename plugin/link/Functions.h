#pragma once

#include "format/jit.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace reach {

/// Replaces a kernel's calls of reach::functions with their bodies. A call of any other stops the item.
llvm::Error linkFunctions(llvm::Module& Kernel, llvm::ArrayRef<format::supplied_function> Functions);

} // namespace reach
