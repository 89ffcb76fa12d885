#pragma once

#include "targets/host/ItemLoops.h"
#include "targets/host/VectorMaths.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace reach {

/// Makes the items of each row the lanes of vectors, where it can and that is faster. Returns whether all rows are. For
/// each that is not, it gives a missed-optimisation remark.
bool vectoriseRows(llvm::Function& Entry, llvm::ArrayRef<ItemRow> Rows, VectorUnit Unit, llvm::TargetMachine& Machine,
                   std::vector<Message>& Remarks);

} // namespace reach
