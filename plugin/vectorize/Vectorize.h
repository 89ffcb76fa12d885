// Turns a function that runs one item into one that runs several neighbours in lock step, as the lanes of vectors.
#pragma once

#include "support/IR.h"

#include <llvm/Support/Error.h>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace reach {

constexpr int64_t CacheLineBytes = 64;

/// Calls a vendor's maths function on vectors of any length. Null if the target has no vector form of it.
using VectorMaths = std::function<llvm::Value*(Builder&, llvm::StringRef Name, llvm::ArrayRef<llvm::Value*> Args)>;

/// As the builtins, with a last i1 that says whether the sub-group is the whole vector or one lane. They are not
/// builtins by name, which would make them pure.
constexpr llvm::StringLiteral LaneShuffle = "reach_device_lane_shuffle";
constexpr llvm::StringLiteral LaneBallot = "reach_device_lane_ballot";

inline bool involvesOtherLanes(const llvm::Instruction& I) {
  return calleeName(I) == LaneShuffle || calleeName(I) == LaneBallot;
}

struct VectorOptions {
  unsigned Width = 0;
  bool IsPartial = false; ///< Some of the last lanes may have no item.
  /// Instead of taking a slow path before it has written anything, the function may return false.
  bool MayGiveUp = false;
  bool Prefetches = false;  ///< The items that follow these in dimension 0 will run soon.
  bool IsForThread = false; ///< The lanes are the scalars of one thread of a GPU, which has no masks.
  VectorMaths Maths;
};

struct VectorFunction {
  /// It has the item's parameters, of which the id is the first lane's; then the number of items as an i64, and an i1
  /// that says whether whole stores should bypass the cache.
  llvm::Function* Code = nullptr;
  double Gain = 0; ///< An estimate of how many times faster it is.
  bool MayStream = false;
  unsigned DenseAccesses = 0;
  unsigned ScatteredAccesses = 0;
};

/// Items that do not wait for each other can run in any order, so no analysis of aliasing is needed.
class Vectorizer {
public:
  /// `Id` is the parameter that counts up from one item to the next. `Item` itself is not changed.
  Vectorizer(llvm::Function& Item, unsigned Id, llvm::TargetMachine& Machine);
  Vectorizer(const Vectorizer&) = delete;
  Vectorizer& operator=(const Vectorizer&) = delete;
  ~Vectorizer();

  struct Obstacle {
    const llvm::Instruction* At;
    llvm::StringRef Why;
  };
  /// If there is one, `run` must not be called.
  [[nodiscard]] std::optional<Obstacle> obstacle() const;
  /// The item, with only scalars and with its loops in simple form.
  [[nodiscard]] llvm::Function& prepared() const { return *Prepared; }
  VectorFunction run(const VectorOptions& Options);

private:
  llvm::Function* Prepared;
  unsigned Id;
  llvm::TargetMachine& Machine;
};

} // namespace reach
