// Builtins in portable IR. `Header` points to the abi::launch_header; ids and sizes have 64 bits.
#pragma once

#include "support/IR.h"

namespace reach {

/// Whether it has the name and the type of a builtin for kernels. Other front ends declare these by hand.
bool isBuiltin(const llvm::Function& F);

llvm::Value* loadLocalSize(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* loadGlobalSize(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* createGlobalId(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* createLinearLocalId(Builder& B, llvm::Value* Header);

/// Replaces each global id with createGlobalId. With `MayNarrow`, one that is known to be small is computed in 32 bits.
void expandGlobalIds(llvm::Module& M, llvm::Value* Header, bool MayNarrow = true);

} // namespace reach
