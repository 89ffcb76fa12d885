// The host's maths, from glibc's libmvec. Scalar code uses it too, so that a result never depends on whether its item
// was a lane.
#pragma once

#include "support/IR.h"

namespace reach {

struct VectorUnit {
  unsigned Bits = 0;
  char MathsVariant = 0; ///< Its letter in the vector function ABI.
};

/// Takes scalars, or vectors of any length. Null if libmvec does not have the function.
llvm::Value* callVectorMaths(Builder& B, VectorUnit Unit, llvm::StringRef Name, llvm::ArrayRef<llvm::Value*> Args);

void useVectorMathsForScalars(llvm::Module& M, VectorUnit Unit);

} // namespace reach
