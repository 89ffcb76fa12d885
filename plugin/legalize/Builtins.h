// Ids and sizes in portable IR. `Header` points to the abi::launch_header; results have 64 bits.
#pragma once

#include "support/IR.h"

namespace reach {

llvm::Value* loadLocalSize(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* loadGlobalSize(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* createGlobalId(Builder& B, llvm::Value* Header, unsigned Dimension);
llvm::Value* createLinearLocalId(Builder& B, llvm::Value* Header);

/// Replaces each global id with createGlobalId.
void expandGlobalIds(llvm::Module& M, llvm::Value* Header);

} // namespace reach
