#include "vectorize/Vectorize.h"

#include "support/Passes.h"
#include "vectorize/ControlFlow.h"
#include "vectorize/Divergence.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace reach {
namespace {

/// Past these, compiling takes long and the vector code is no faster.
constexpr size_t MaxBlocks = 600;
constexpr size_t MaxInstructions = 8000;
constexpr uint64_t MaxVariableBytes = 4096;

bool fitsInLane(Type* T) {
  if (T->isIntegerTy())
    return is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth());
  return T->isVoidTy() || T->isLabelTy() || T->isPointerTy() || T->isFloatTy() || T->isDoubleTy() || T->is16bitFPTy();
}

/// A pair from a call or a compare-and-swap is fine while it is only taken apart.
bool hasLaneTypes(const Instruction& I) {
  if (isa<ExtractValueInst>(I))
    return isa<CallBase, AtomicCmpXchgInst>(I.getOperand(0)) && fitsInLane(I.getType());
  const bool IsPair = I.getType()->isStructTy() && isa<CallBase, AtomicCmpXchgInst>(I);
  return (IsPair ? all_of(I.getType()->subtypes(), fitsInLane) : fitsInLane(I.getType())) &&
         all_of(I.operand_values(), [](const Value* Each) { return fitsInLane(Each->getType()); });
}

/// Whether a function, or one that it calls, could wait for another item.
bool maySpin(Function& F, SmallPtrSetImpl<Function*>& Seen) {
  return Seen.insert(&F).second && any_of(instructions(F), [&](Instruction& I) {
           const auto* Call = dyn_cast<CallBase>(&I);
           return I.isAtomic() || I.isVolatile() || (Call && maySpin(*Call->getCalledFunction(), Seen));
         });
}

} // namespace

Vectorizer::Vectorizer(Function& Item, unsigned Id, TargetMachine& Machine) : Id(Id), Machine(Machine) {
  ValueToValueMapTy Clones;
  Prepared = CloneFunction(&Item, Clones);
  if (Prepared->getInstructionCount() > MaxInstructions)
    return;
  for (Instruction* I : collect(*Prepared)) {
    if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(I))
      I->eraseFromParent();
  }
  runPasses(*Prepared, "scalarizer<load-store>,sroa,early-cse,lower-switch", &Machine);
  for (UnreachableInst* End : collect<UnreachableInst>(*Prepared)) {
    Builder(End).CreateRetVoid();
    End->eraseFromParent();
  }
  runPasses(*Prepared, "unreachableblockelim,mergereturn,loop-simplify,lcssa", &Machine);
}

Vectorizer::~Vectorizer() { Prepared->eraseFromParent(); }

std::optional<Vectorizer::Obstacle> Vectorizer::obstacle() const {
  const Instruction* Start = &Prepared->front().back();
  if (Prepared->size() > MaxBlocks || Prepared->getInstructionCount() > MaxInstructions)
    return Obstacle{Start, "it is too large"};
  const LoopInfo Loops{DominatorTree(*Prepared)};
  ReversePostOrderTraversal<const Function*> Order(Prepared);
  if (containsIrreducibleCFG<const BasicBlock*>(Order, Loops) ||
      !all_of(Loops.getLoopsInPreorder(), [](Loop* Each) { return Each->isLoopSimplifyForm(); }))
    return Obstacle{Start, "it jumps into the middle of a loop"};

  const Divergence Shapes(*Prepared, Prepared->getArg(Id));
  const bool HasVariables = !collect<AllocaInst>(*Prepared).empty();
  uint64_t VariableBytes = 0;
  for (Instruction& I : instructions(*Prepared)) {
    const auto* Call = dyn_cast<CallBase>(&I);
    SmallPtrSet<Function*, 8> Seen;
    if (I.isVolatile() || (I.isAtomic() && !I.use_empty() && Loops.getLoopFor(I.getParent())) ||
        (Call && maySpin(*Call->getCalledFunction(), Seen)))
      return Obstacle{&I, "an item may wait here for another, or use the heap"};
    if ((HasVariables || Shapes.varies(&I)) && !hasLaneTypes(I))
      return Obstacle{&I, "this value has a type that vectors cannot hold"};
    if (const auto* Variable = dyn_cast<AllocaInst>(&I))
      VariableBytes += Variable->getAllocationSize(I.getDataLayout()).value_or(TypeSize::getZero());
    if (VariableBytes > MaxVariableBytes)
      return Obstacle{Start, "its private arrays are too large"};
  }
  return std::nullopt;
}

VectorFunction Vectorizer::run(const VectorOptions& Options) {
  ValueToValueMapTy Clones;
  Function* Item = CloneFunction(Prepared, Clones);
  const VectorFunction Result = createVectorFunction(*Item, *Item->getArg(Id), Options, Machine);
  Item->eraseFromParent();
  return Result;
}

} // namespace reach
