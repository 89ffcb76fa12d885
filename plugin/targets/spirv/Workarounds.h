// Rewrites of IR that is already right, into forms that LLVM's backend and the drivers' compilers do better with.
#pragma once

#include "support/IR.h"

namespace reach::spirv {

/// The backend would merge a cast of a cast itself, into instructions whose operands have the wrong types.
void mergeIntegerCasts(llvm::Function& F);

/// Makes offsets in bytes into indices where it can. Intel's vectoriser for CPUs would otherwise gather.
void stepByElements(llvm::Function& F);

/// Lets the address of each variable escape. Intel's vectoriser for CPUs would otherwise drop the stores to an array
/// that are the same for all items.
void exposeVariables(llvm::Function& F);

/// Turns off Intel's vectoriser for CPUs in a kernel with many loops, where it can mix up the values that items bring
/// out of different ones.
void keepIntricateKernelScalar(llvm::Function& Kernel);

} // namespace reach::spirv
