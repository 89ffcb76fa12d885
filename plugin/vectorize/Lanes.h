// The state in which a vector function is written, and the parts that write each kind of instruction.
#pragma once

#include "vectorize/Divergence.h"
#include "vectorize/Vectorize.h"

#include <llvm/Analysis/TargetTransformInfo.h>

namespace reach {

/// An integer or pointer that is `Base + lane * Stride`, with wrapping, in every active lane while `Holds` is true.
/// All three are scalars, so they are computed and checked once for a whole vector.
struct Affine {
  llvm::Value* Base = nullptr;
  llvm::Value* Stride = nullptr;
  llvm::Value* Holds = nullptr;

  [[nodiscard]] std::optional<int64_t> constantStride() const;
};

class Lanes {
public:
  using Emitter = llvm::function_ref<llvm::Value*()>;

  Lanes(llvm::Function& Into, const Divergence& Shapes, const VectorOptions& Options, llvm::TargetTransformInfo Machine)
      : B(Into.getContext()), Shapes(Shapes), Options(Options), Machine(std::move(Machine)), Into(Into) {}

  /// These take values of the scalar function. Only one that does not vary has a `scalar`.
  [[nodiscard]] llvm::Value* scalar(llvm::Value* Old) const {
    return llvm::isa<llvm::Constant, llvm::MetadataAsValue>(Old) ? Old : Scalars.lookup(Old);
  }
  std::optional<Affine> affine(llvm::Value* Old);
  /// An affine value becomes a vector only where that is needed, which is often only on a slow path.
  llvm::Value* vector(llvm::Value* Old);

  void setScalar(llvm::Value* Old, llvm::Value* New) { Scalars[Old] = New; }
  void setAffine(llvm::Value* Old, const Affine& New) { Affines[Old] = New; }
  void setVector(llvm::Value* Old, llvm::Value* New);
  /// Takes it as checked, for the rest of the scope.
  void assume(llvm::Value* Old);

  [[nodiscard]] llvm::Type* widen(llvm::Type* T) const;
  llvm::Value* splat(llvm::Value* Scalar) { return B.CreateVectorSplat(Options.Width, Scalar); }
  llvm::Value* expand(const Affine& Value);
  llvm::Value* mask() { return Mask ? Mask : splat(B.getTrue()); }
  /// Lane k gets the lane of `Vector` that lane k of `Sources` names.
  llvm::Value* permute(llvm::Value* Vector, llvm::Value* Sources);
  /// Each lane of a mask as a bit.
  llvm::Value* bits(llvm::Value* OfMask) { return B.CreateBitCast(OfMask, B.getIntNTy(Options.Width)); }
  llvm::Value* isFull();
  llvm::Value* both(llvm::Value* First, llvm::Value* Second);
  /// `Otherwise` stands in the lanes that are not active.
  llvm::Value* blend(llvm::Value* Vector, llvm::Value* Otherwise) {
    return Mask ? B.CreateSelect(Mask, Vector, Otherwise) : Vector;
  }

  llvm::BasicBlock* createBlock() { return llvm::BasicBlock::Create(B.getContext(), "", &Into); }
  /// Emits code that later code does not always come through.
  llvm::Value* inScope(Emitter Emit);
  /// An if and else. Its value is theirs, which may be null. `Else` is rare if `IsLikely`.
  llvm::Value* choose(llvm::Value* Condition, Emitter Then, Emitter Else, bool IsLikely = true);
  /// A loop that gives `Emit` each active lane of some vectors, and gathers its results if they are not void.
  llvm::Value* forEachLane(llvm::Type* Result, llvm::ArrayRef<llvm::Value*> Operands,
                           llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> Emit);

  Builder B;
  const Divergence& Shapes;
  const VectorOptions& Options;
  llvm::TargetTransformInfo Machine;
  /// The active lanes, of which there is always one; null if all are.
  llvm::Value* Mask = nullptr;

private:
  llvm::Function& Into;
  llvm::DenseMap<llvm::Value*, llvm::Value*> Scalars;
  llvm::DenseMap<llvm::Value*, Affine> Affines;
  llvm::MapVector<llvm::Value*, llvm::Value*> Vectors;
  llvm::SetVector<llvm::Value*> Assumed;
};

/// Nothing, if the instruction's lanes follow no such rule. `RuleOf` gives those of its operands.
std::optional<Affine> findAffine(Lanes& State, llvm::Instruction& I,
                                 llvm::function_ref<std::optional<Affine>(llvm::Value*)> RuleOf);

/// Anything but a phi, a branch, a plain load or a plain store. Null if it has no value.
llvm::Value* widenOperation(Lanes& State, llvm::Instruction& I);
/// Whether that must do it for one lane at a time.
bool isDoneByLane(const llvm::Instruction& I);
llvm::Value* byLane(Lanes& State, llvm::Instruction& I);
/// Null where LLVM does well with a plain division of vectors.
llvm::Value* widenDivision(Lanes& State, llvm::Instruction& I);

/// In elements. Past this, most of what a wide access touches is not wanted.
constexpr int64_t MaxDenseStride = 4;

llvm::Value* widenLoad(Lanes& State, llvm::LoadInst& Load);
/// `Streams` is null, or says at run time whether a whole, aligned store is to bypass the cache.
void widenStore(Lanes& State, llvm::StoreInst& Store, llvm::Value* Streams);
/// Has `Store` write that many bytes from `Start`, with the alignment that it is given, and makes them bypass the cache
/// where `Streams` says so.
llvm::Value* storeWhole(Lanes& State, uint64_t Bytes, llvm::Value* Start, llvm::Align Alignment, llvm::Value* Streams,
                        llvm::function_ref<llvm::Instruction*(llvm::Align)> Store);
/// Whether the machine has a masked form of a load or store, for that many elements.
bool canMask(Lanes& State, llvm::Instruction& Access, unsigned Length);

/// Whether the lanes' elements are next to each other, or nearly. Nothing if only a run-time stride can tell.
std::optional<bool> isDense(Lanes& State, llvm::Instruction& Access);

/// Gives each variable room for all lanes, with their elements interleaved where it can, so that one index is one
/// vector. Returns the instruction that stands for the lane's number.
llvm::Instruction* widenVariables(llvm::Function& F, llvm::Argument& Id, unsigned Width);

} // namespace reach
