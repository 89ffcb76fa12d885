#pragma once

#include "support/IR.h"

namespace reach {

/// Generic IR for an x86 intrinsic that has a result; null if it is not one that Reach knows.
llvm::Value* lowerX86Intrinsic(Builder& B, llvm::CallBase& Call);

} // namespace reach
