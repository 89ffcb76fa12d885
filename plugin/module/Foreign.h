// Bitcode and IR from other front ends.
#pragma once

#include "format/jit.hpp"
#include "clang/Frontend.h"

namespace reach {

bool isForeign(const format::source_file& Source);

/// As runFrontend, for such a file.
bool readForeign(const format::source_file& Source, llvm::LLVMContext& Context, llvm::raw_ostream& Log,
                 UnitHandler Handle);

/// Makes a kernel of a function that takes scalars and pointers.
llvm::Expected<KernelSource> adoptEntry(llvm::Module& Host, llvm::StringRef Name);

} // namespace reach
