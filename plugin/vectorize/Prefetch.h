// A CPU's own prefetchers lose track of a kernel that reads many arrays, or many rows of one. So each dense load asks
// for what it will read for later items.
#pragma once

#include "vectorize/Lanes.h"

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace reach {

/// `Loads` is how many of the item's loads differ between lanes.
void prefetchForLaterItems(Lanes& State, llvm::LoadInst& Load, llvm::ScalarEvolution& Evolution, unsigned Loads);

/// Of prefetches that fall in one cache line, as those of a stencil's neighbours do, keeps the first. Their addresses
/// must have been simplified.
void removeRepeatedPrefetches(llvm::Function& F);

} // namespace reach
