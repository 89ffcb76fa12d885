#pragma once

#include "support/Problem.h"

#include <llvm/Support/Error.h>

namespace reach {

/// Finishes the kernels that their own files could not, from the exported IR of a whole program. Returns an object file
/// to link into it; that is empty if there are no such kernels, or if it adds to `Found`.
llvm::Expected<std::string> deviceLink(llvm::StringRef Sections, Problems& Found);

} // namespace reach
