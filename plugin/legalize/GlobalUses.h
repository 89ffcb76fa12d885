#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <vector>

namespace llvm {
class GlobalVariable;
class Instruction;
} // namespace llvm

namespace reach {

/// What a kernel does with a host variable.
struct GlobalUses {
  llvm::SmallVector<llvm::Instruction*> Writes; ///< Those that can only be to a host variable.
  bool MayBeWritten = false;                    ///< Its address goes where other writes could use it.
  bool IsInitialised = false;             ///< It is a static, or the guard of one, that the kernel may initialise.
  std::vector<uint64_t> FollowedPointers; ///< Offsets of the pointers in it that the kernel may load.
};

GlobalUses analyseUses(llvm::GlobalVariable& Variable);

/// The operand through which an instruction writes memory; -1 if it has none.
int writtenOperand(const llvm::Instruction& I);

} // namespace reach
