// Local memory in portable IR is a declaration with names::LocalAttribute for each object.
#pragma once

#include <llvm/ADT/MapVector.h>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace reach {

/// Where each object goes for a target that keeps them in one block. The launch-sized memory is last, at `Bytes`.
struct LocalLayout {
  llvm::MapVector<llvm::GlobalVariable*, uint64_t> Offsets;
  uint64_t Bytes = 0;
};

LocalLayout layOutLocalMemory(llvm::Module& M);

llvm::GlobalVariable* createLocalVariable(llvm::Module& M, llvm::StringRef Name, uint64_t Bytes, uint64_t Alignment);

} // namespace reach
