#pragma once

#include "support/IR.h"

namespace reach {

/// Generic IR for an x86 intrinsic that has a result; null if it is not one that Reach knows.
llvm::Value* lowerX86Intrinsic(Builder& B, llvm::CallBase& Call);

/// Builds what inline assembly does, if it is an idiom that Reach knows. `Result` stays null if it has none.
bool lowerX86Assembly(Builder& B, llvm::CallBase& Call, llvm::Value*& Result);

} // namespace reach
