// A load such as `in[i / 2]`, where runs of lanes share an element, is one short load and a permutation.
#pragma once

#include "vectorize/Lanes.h"

namespace reach {

/// Lane k reads what lane `(Phase + k) / Run` of `Address` points to.
struct Repeats {
  Affine Address;
  llvm::Value* Phase = nullptr;
  uint64_t Run = 0;
};

std::optional<Repeats> findRepeats(Lanes& State, llvm::Instruction& Access);
/// Every lane must be active, and the rule must hold.
llvm::Value* loadRepeats(Lanes& State, llvm::LoadInst& Load, const Repeats& Found);

} // namespace reach
