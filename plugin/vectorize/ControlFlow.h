#pragma once

#include "vectorize/Vectorize.h"

namespace reach {

/// Writes the vector function of an item that the Vectorizer has prepared. It changes the item's variables.
VectorFunction createVectorFunction(llvm::Function& Item, llvm::Argument& Id, const VectorOptions& Options,
                                    llvm::TargetMachine& Machine);

} // namespace reach
