// Tells LLVM's loop vectoriser that items do not depend on each other.
#pragma once

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace reach {

/// Marks the branch that closes a loop over items. A short loop runs over one row of a group that the kernel can see.
void markAsItemLoop(llvm::Instruction& Backedge, bool IsShort);

/// Marks the memory accesses of those loops as parallel, where that is true. Variables must be in SSA form.
void markParallelAccesses(llvm::Function& F);

} // namespace reach
