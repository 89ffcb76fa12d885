// Guesses how addresses move from item to item, for choices that only decide speed.
#pragma once

#include "support/IR.h"

namespace reach {

/// Whether a value seems to grow by a constant from each item to the next.
bool followsId(const llvm::Value& V, const llvm::Value& Id);

/// Whether some access of a kernel has its neighbours in the next row of items and not in its own, as in a transpose.
bool accessesAcrossRows(llvm::Function& Entry);

} // namespace reach
