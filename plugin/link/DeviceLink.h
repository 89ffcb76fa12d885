#pragma once

#include "format/kernel.hpp"
#include "support/Problem.h"

#include <llvm/Object/ObjectFile.h>

#include <llvm/Support/Error.h>

namespace reach {

/// Finishes the kernels that their own files could not, from the exported IR of a whole program. Returns an object file
/// to link into it; that is empty if there are no such kernels, or if it adds to `Found`.
llvm::Expected<std::string> deviceLink(llvm::StringRef Sections, Problems& Found);

/// Gives one such kernel its portable IR, from the file of a program that was linked without that step. Its symbols are
/// named by their offsets from where that file is loaded, or by their names if another file defines them.
llvm::Error finishFromProgram(format::kernel& Kernel, llvm::StringRef Path, Problems& Found);

/// Empty if there is none.
llvm::StringRef exportedIR(const llvm::object::ObjectFile& Program);

} // namespace reach
