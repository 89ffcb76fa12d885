// Rewrites of IR that is already right, into forms that LLVM's backend and the drivers' compilers do better with.
#pragma once

#include "support/IR.h"

namespace reach::spirv {

/// The backend would merge a cast of a cast itself, into instructions whose operands have the wrong types.
void mergeIntegerCasts(llvm::Function& F);

/// Makes offsets in bytes into indices where it can. Intel's vectoriser for CPUs would otherwise gather.
void stepByElements(llvm::Function& F);

/// Where a loop only hands on a value from its round before the last, makes that go through memory. Intel's compiler
/// for CPUs would otherwise take another round's.
void keepLaggingValuesInMemory(llvm::Function& F);

/// Turns off Intel's vectoriser for CPUs in a kernel with private arrays or many loops. It can drop the stores to an
/// array that are the same for all items, and mix up the values that items bring out of different loops.
void keepIntricateKernelScalar(llvm::Function& Kernel);

} // namespace reach::spirv
