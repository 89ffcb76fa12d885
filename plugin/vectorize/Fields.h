// Where each item uses several fields of its own element of an array, such as the channels of a pixel, the lanes' whole
// elements move in one wide access, and shuffles take them apart or put them together.
#pragma once

#include "vectorize/Lanes.h"

#include <map>

namespace llvm {
class AAResults;
class ScalarEvolution;
} // namespace llvm

namespace reach {

struct Field {
  llvm::Instruction* Access;
  unsigned Place; ///< Counted in fields, which are all of one size, from the lowest.
};

/// Loads that all happen at the first of them, or stores that all happen at the last.
struct FieldGroup {
  llvm::SmallVector<Field> Fields; ///< In the order of their block.
  unsigned Length = 0;             ///< From one lane's element to the next, in fields.
};

class FieldAccesses {
public:
  FieldAccesses(Lanes& State, llvm::ScalarEvolution& Evolution, llvm::AAResults& Aliases)
      : State(State), Evolution(Evolution), Aliases(Aliases) {}

  /// Whether an instruction is in a group, which it may start. It must be asked in the order of the block.
  bool takes(llvm::Instruction& I);
  /// For one that it takes. `Streams` is as for `widenStore`.
  void emit(llvm::Instruction& I, llvm::Value* Streams);

private:
  std::map<int64_t, llvm::Instruction*> findNeighbours(llvm::Instruction& First, int64_t Length);

  Lanes& State;
  llvm::ScalarEvolution& Evolution;
  llvm::AAResults& Aliases;
  llvm::DenseMap<const llvm::Instruction*, std::shared_ptr<const FieldGroup>> Groups;
  llvm::SmallVector<llvm::Instruction*> PutOff; ///< Stores that wait for the last of their group.
};

} // namespace reach
