#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace reach {

/// The blocks that every lane of a sub-group runs together, but for lanes that are on their way out of the kernel.
llvm::SmallPtrSet<const llvm::BasicBlock*, 8> blocksOfWholeSubgroups(llvm::Function& Kernel);

} // namespace reach
