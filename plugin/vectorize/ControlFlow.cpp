// Blocks are emitted in the order of Divergence's tree, each behind a test that some lane runs it. An edge only notes
// who took it and sets the target's phis, all in variables; where every branch is uniform, LLVM then restores the
// jumps.
#include "vectorize/ControlFlow.h"

#include "legalize/Legalize.h"
#include "support/Evolution.h"
#include "targets/Barriers.h"
#include "vectorize/Fields.h"
#include "vectorize/Lanes.h"
#include "vectorize/Prefetch.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace reach {
namespace {

/// In cycles for one item.
namespace cost {
constexpr double ScalarInstruction = 0.35;
constexpr double VectorInstruction = 0.06;
constexpr double ByLane = 1.5;
constexpr double NarrowByLane = 3; ///< No machine gathers or scatters 8 or 16 bits.
constexpr double ScalarMaths = 12;
constexpr double RoundsOfLoop = 16;
} // namespace cost

class FunctionWriter {
public:
  FunctionWriter(Function& Item, Argument& Id, Instruction& Lane, Function& Into, const VectorOptions& Options,
                 TargetMachine& Machine)
      : Item(Item), Into(Into), Shapes(Item, &Id),
        State(Into, Shapes, Options,
              Options.IsForThread ? TargetTransformInfo(Into.getDataLayout()) : Machine.getTargetTransformInfo(Into)),
        B(State.B), Lane(Lane), Analyses(Item, Shapes.Dominators, Shapes.Loops),
        ByAddress(Item.getDataLayout(), Item, Analyses.LibraryInfo, Analyses.Assumptions, &Shapes.Dominators),
        Aliases(Analyses.LibraryInfo), Fields(State, Evolution, Aliases) {
    Aliases.addAAResult(ByAddress);
    Aliases.addAAResult(ByScope);
    Aliases.addAAResult(ByType);
    B.SetInsertPoint(State.createBlock());
    for (auto [Old, New] : zip(Item.args(), Into.args()))
      State.setScalar(&Old, &New);
    State.setAffine(&Id, {Into.getArg(Id.getArgNo()), B.getInt64(1), B.getTrue()});
    if (Options.IsPartial) {
      Value* Count = B.CreateTrunc(Into.getArg(Item.arg_size()), B.getInt32Ty());
      State.Mask = B.CreateICmpULT(State.expand({B.getInt32(0), B.getInt32(1), B.getTrue()}), State.splat(Count));
    }
    for (const Instruction& I : instructions(Item)) {
      if (isa<LoadInst>(I)) {
        Read.insert(getUnderlyingObject(I.getOperand(0), 0));
        LoadsOfLanes += Shapes.varies(&I) ? 1 : 0;
      }
    }
  }

  VectorFunction run() {
    emitSubtree(&Item.getEntryBlock());
    B.CreateRet(B.getTrue());
    return {&Into, ScalarCost / std::max(VectorCost, cost::VectorInstruction), MayStream, DenseAccesses,
            ScatteredAccesses};
  }

private:
  // ---- Edges ----

  AllocaInst* variable(const Value* Key, Type* T) {
    AllocaInst*& Known = Variables[Key];
    if (!Known)
      Known = createAlloca(Into, T);
    return Known;
  }
  Value* load(const Value* Key) { return B.CreateLoad(Variables[Key]->getAllocatedType(), Variables[Key]); }

  [[nodiscard]] bool isMasked(BasicBlock* Block) {
    if (Shapes.Loops.isLoopHeader(Block))
      return Shapes.isDivergent(Shapes.Loops.getLoopFor(Block));
    return entryOf(Block) == Divergence::Entry::ByMask;
  }

  Divergence::Entry entryOf(BasicBlock* Block) {
    const auto [Known, IsNew] = Entries.try_emplace(Block);
    return IsNew ? Known->second = Shapes.entryOf(Block) : Known->second;
  }

  /// Says that no lane has come to a block yet.
  void forgetArrivals(BasicBlock* Block) {
    Type* T = isMasked(Block) ? State.widen(B.getInt1Ty()) : B.getInt1Ty();
    B.CreateStore(Constant::getNullValue(T), variable(Block, T));
    for (PHINode& Phi : Block->phis()) {
      if (AllocaInst* Old = Shapes.isJoin(Block) ? variable(&Phi, State.widen(Phi.getType())) : Variables.lookup(&Phi))
        B.CreateStore(PoisonValue::get(Old->getAllocatedType()), Old);
    }
  }

  Value* hasArrivals(BasicBlock* Block) {
    return isMasked(Block) ? B.CreateIsNotNull(State.bits(load(Block))) : load(Block);
  }

  /// Whether a loop's phi only ever moves by amounts that all lanes share.
  bool isCounter(PHINode& Phi, const Loop& Around) {
    for (Value* Next = Phi.getIncomingValueForBlock(Around.getLoopLatch()); Next != &Phi;) {
      auto* Step = dyn_cast<Instruction>(Next);
      if (!Step ||
          !(isa<GetElementPtrInst>(Step) || is_contained({Instruction::Add, Instruction::Sub}, Step->getOpcode())))
        return false;
      const auto Moving = filter_to_vector(Step->operand_values(), [&](Value* Each) { return Shapes.varies(Each); });
      if (Moving.size() != 1 || (Step->getOpcode() != Instruction::Add && Moving.front() != Step->getOperand(0)))
        return false;
      Next = Moving.front();
    }
    return true;
  }

  void takeEdge(BasicBlock* From, BasicBlock* To, Value* Taken) {
    const Loop* Entered = Shapes.Loops.isLoopHeader(To) ? Shapes.Loops.getLoopFor(To) : nullptr;
    for (PHINode& Phi : To->phis()) {
      Value* Old = Phi.getIncomingValueForBlock(From);
      if (Entered && !Entered->contains(From) && Shapes.varies(&Phi) && State.affine(Old) && isCounter(Phi, *Entered))
        Counters[&Phi] = *State.affine(Old);
      Value* New = Counters.contains(&Phi) ? State.affine(Old)->Base
                   : Shapes.varies(&Phi)   ? State.vector(Old)
                                           : State.scalar(Old);
      if (Shapes.isJoin(To) && Taken)
        New = B.CreateSelect(Taken, New, load(&Phi));
      B.CreateStore(New, variable(&Phi, New->getType()));
    }
    Value* Arriving = Taken ? Taken : State.splat(B.getTrue());
    B.CreateStore(isMasked(To) ? B.CreateOr(load(To), Arriving) : B.getTrue(), Variables[To]);
  }

  void emitBranch(BranchInst& Branch) {
    const auto Take = [&](unsigned Index, Value* Taken) -> Value* {
      takeEdge(Branch.getParent(), Branch.getSuccessor(Index), Taken);
      return nullptr;
    };
    if (Branch.isUnconditional()) {
      Take(0, State.Mask);
    } else if (!Shapes.varies(&Branch)) {
      State.choose(
          State.scalar(Branch.getCondition()), [&] { return Take(0, State.Mask); }, [&] { return Take(1, State.Mask); },
          /*IsLikely=*/false);
    } else {
      Value* Condition = B.CreateFreeze(State.vector(Branch.getCondition()));
      Take(0, B.CreateAnd(Condition, State.mask()));
      Take(1, B.CreateAnd(B.CreateNot(Condition), State.mask()));
    }
  }

  // ---- Blocks ----

  [[nodiscard]] bool mayGiveUp() const { return State.Options.MayGiveUp && !IsCommitted; }

  void giveUpUnless(Value* Condition) {
    BasicBlock* Next = State.createBlock();
    BasicBlock* Exit = State.createBlock();
    B.CreateCondBr(B.CreateFreeze(Condition), Next, Exit, MDBuilder(B.getContext()).createLikelyBranchWeights());
    Builder(Exit).CreateRet(B.getFalse());
    B.SetInsertPoint(Next);
  }

  void emitChild(BasicBlock* Block) {
    if (entryOf(Block) == Divergence::Entry::Always) {
      emitSubtree(Block);
      return;
    }
    const auto Enter = [&]() -> Value* {
      if (isMasked(Block))
        State.Mask = load(Block);
      if (isMasked(Block) && mayGiveUp() && State.Options.IsForThread) {
        giveUpUnless(State.isFull());
        State.Mask = nullptr;
      }
      emitSubtree(Block);
      return nullptr;
    };
    State.choose(hasArrivals(Block), Enter, []() -> Value* { return nullptr; }, /*IsLikely=*/false);
  }

  void emitWithChildren(BasicBlock* Block, ArrayRef<BasicBlock*> Children) {
    emitInstructions(*Block);
    for (BasicBlock* Child : Children)
      forgetArrivals(Child);
    if (auto* Branch = dyn_cast<BranchInst>(Block->getTerminator()))
      emitBranch(*Branch);
    for (BasicBlock* Child : Children)
      emitChild(Child);
  }

  void emitSubtree(BasicBlock* Block) {
    const SmallVector<BasicBlock*> Children = Shapes.children(Block);
    if (!Shapes.Loops.isLoopHeader(Block)) {
      loadPhis(*Block);
      emitWithChildren(Block, Children);
      return;
    }
    const Loop& Own = *Shapes.Loops.getLoopFor(Block);
    const auto After = filter_to_vector(Children, [&](BasicBlock* Each) { return !Own.contains(Each); });
    for (BasicBlock* Child : After)
      forgetArrivals(Child);
    IsCommitted |= any_of(Own.blocks(), [](BasicBlock* Each) {
      return any_of(*Each, [](Instruction& I) { return I.mayWriteToMemory(); });
    });
    State.inScope([&] {
      BasicBlock* Top = State.createBlock();
      B.CreateBr(Top);
      B.SetInsertPoint(Top);
      if (isMasked(Block))
        State.Mask = load(Block);
      loadPhis(*Block);
      forgetArrivals(Block);
      emitWithChildren(Block, filter_to_vector(Children, [&](BasicBlock* Each) { return Own.contains(Each); }));
      BasicBlock* End = State.createBlock();
      B.CreateCondBr(hasArrivals(Block), Top, End);
      B.SetInsertPoint(End);
      return nullptr;
    });
    IsCommitted = true; // Too much work would be lost.
    for (BasicBlock* Child : After)
      emitChild(Child);
  }

  void loadPhis(BasicBlock& Block) {
    for (PHINode& Phi : Block.phis()) {
      if (const auto Counter = Counters.find(&Phi); Counter != Counters.end())
        State.setAffine(&Phi, {load(&Phi), Counter->second.Stride, Counter->second.Holds});
      else if (Shapes.varies(&Phi))
        State.setVector(&Phi, load(&Phi));
      else
        State.setScalar(&Phi, load(&Phi));
    }
  }

  // ---- Instructions ----

  void emitInstructions(BasicBlock& Block) {
    SmallSetVector<Instruction*, 32> Left(
        from_range, make_pointer_range(make_range(Block.getFirstNonPHIIt(), std::prev(Block.end()))));
    if (mayGiveUp()) {
      // One check ahead of all the block's accesses leaves them free to be issued together.
      const auto IsLeft = [&](Value* Each) { return isa<Instruction>(Each) && Left.contains(cast<Instruction>(Each)); };
      Value* AllHold = B.getTrue();
      for (Instruction* I : to_vector(Left)) {
        Value* Address = getLoadStorePointerOperand(I);
        if (const std::optional<Affine> Rule = Address && !IsLeft(Address) ? State.affine(Address) : std::nullopt) {
          AllHold = State.both(AllHold, Rule->Holds);
          State.assume(Address);
        }
        // A load of the lanes' own must wait for the check, since its address may be wrong until then.
        if ((!I->mayReadOrWriteMemory() || (isInvariantLoad(*I) && !Shapes.varies(I))) &&
            none_of(I->operand_values(), IsLeft)) {
          emit(*I);
          Left.remove(I);
        }
      }
      giveUpUnless(AllHold);
    }
    for (Instruction* I : Left)
      emit(*I);
  }

  /// Whether each item walks through memory of its own, as scalar code does best.
  bool walksAlone(Instruction& Access) {
    const auto* Walk = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(getLoadStorePointerOperand(&Access)));
    const auto* Step = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(Evolution)) : nullptr;
    return Step && Step->getAPInt().abs().ule(2 * Item.getDataLayout().getTypeAllocSize(getLoadStoreType(&Access)));
  }

  void count(Instruction& I, bool IsField) {
    const double Weight = std::pow(cost::RoundsOfLoop, Shapes.Loops.getLoopDepth(I.getParent()));
    const auto* Call = dyn_cast<CallBase>(&I);
    const bool IsSlow = (Call && isVendorMaths(*Call->getCalledFunction())) || I.isIntDivRem();
    const bool IsByLane =
        Shapes.varies(&I) && !IsField &&
        (isDoneByLane(I) || (isa<LoadInst, StoreInst>(I) && !isDense(State, I).value_or(!walksAlone(I))));
    if (Shapes.varies(&I) && isa<LoadInst, StoreInst>(I))
      ++(IsByLane ? ScatteredAccesses : DenseAccesses);
    if (!Shapes.varies(&I) && Weight == 1)
      return; // Either way, it is done once for many items.
    const bool IsNarrow =
        IsByLane && isa<LoadInst, StoreInst>(I) && Item.getDataLayout().getTypeAllocSize(getLoadStoreType(&I)) < 4;
    ScalarCost += Weight * (IsSlow ? cost::ScalarMaths : cost::ScalarInstruction);
    VectorCost += Weight * (IsNarrow ? cost::NarrowByLane : IsByLane ? cost::ByLane : cost::VectorInstruction);
  }

  /// An output that is written once and not read has no use for the cache, if it is too large for it.
  Value* streams(StoreInst& Store) {
    const Value* Object = getUnderlyingObject(Store.getPointerOperand(), 0);
    if (State.Options.IsPartial || State.Options.IsForThread || Shapes.Loops.getLoopFor(Store.getParent()) ||
        !isa<LoadInst>(Object) || Read.contains(Object))
      return nullptr;
    MayStream = true;
    return Into.getArg(Item.arg_size() + 1);
  }

  void emit(Instruction& I) {
    B.SetCurrentDebugLocation(I.getDebugLoc());
    const bool IsField = Fields.takes(I);
    count(I, IsField);
    IsCommitted |= I.mayWriteToMemory();
    if (auto* Load = dyn_cast<LoadInst>(&I); Load && Shapes.varies(Load))
      prefetchForLaterItems(State, *Load, Evolution, LoadsOfLanes);
    if (IsField) {
      Fields.emit(I, isa<StoreInst>(I) ? streams(cast<StoreInst>(I)) : nullptr);
    } else if (&I == &Lane) {
      State.setAffine(&I, {B.getInt64(0), B.getInt64(1), B.getTrue()});
    } else if (!Shapes.varies(&I)) {
      Instruction* Once = I.clone();
      for (Use& Operand : Once->operands())
        Operand.set(State.scalar(Operand));
      State.setScalar(&I,
                      isa<AllocaInst>(I) ? Builder(&Into.front(), Into.front().begin()).Insert(Once) : B.Insert(Once));
    } else if (auto* Store = dyn_cast<StoreInst>(&I); Store && !I.isAtomic()) {
      widenStore(State, *Store, streams(*Store));
    } else if (auto* Load = dyn_cast<LoadInst>(&I); Load && !I.isAtomic()) {
      State.setVector(&I, widenLoad(State, *Load));
    } else if (const std::optional<Affine> Rule =
                   findAffine(State, I, [&](Value* Each) { return State.affine(Each); })) {
      State.setAffine(&I, *Rule);
    } else {
      State.setVector(&I, widenOperation(State, I));
    }
  }

  Function& Item;
  Function& Into;
  Divergence Shapes;
  Lanes State;
  Builder& B;
  Instruction& Lane;
  FunctionEvolution Analyses;
  ScalarEvolution& Evolution = Analyses.Evolution;
  BasicAAResult ByAddress;
  ScopedNoAliasAAResult ByScope;
  TypeBasedAAResult ByType{/*UsingTypeSanitizer=*/false};
  AAResults Aliases;
  FieldAccesses Fields;

  DenseMap<const Value*, AllocaInst*> Variables; ///< For a block, who has arrived; for a phi, its value.
  DenseMap<const BasicBlock*, Divergence::Entry> Entries;
  DenseMap<const PHINode*, Affine> Counters; ///< With the rule of their first values.
  SmallPtrSet<const Value*, 8> Read;
  unsigned LoadsOfLanes = 0;
  bool IsCommitted = false;
  bool MayStream = false;
  unsigned DenseAccesses = 0;
  unsigned ScatteredAccesses = 0;
  double ScalarCost = 0;
  double VectorCost = 0;
};

} // namespace

VectorFunction createVectorFunction(Function& Item, Argument& Id, const VectorOptions& Options,
                                    TargetMachine& Machine) {
  Builder B(Item.getContext());
  SmallVector<Type*> Parameters(Item.getFunctionType()->params());
  Parameters.append({B.getInt64Ty(), B.getInt1Ty()});
  Function* Into = Function::Create(FunctionType::get(B.getInt1Ty(), Parameters, false), Function::InternalLinkage,
                                    "lanes", Item.getParent());
  Into->addFnAttrs(AttrBuilder(Item.getContext(), Item.getAttributes().getFnAttrs()));
  Into->addFnAttr(Attribute::AlwaysInline);
  Into->setSubprogram(Item.getSubprogram());
  Item.setSubprogram(nullptr);
  return FunctionWriter(Item, Id, *widenVariables(Item, Id, Options.Width), *Into, Options, Machine).run();
}

} // namespace reach
