// A region is the code that can run between one barrier, or the start, and the next. Each is cloned into its own loop
// nest, after which a switch goes to the region at which the items arrived. A value that crosses a barrier is computed
// again if that is cheap, and otherwise saved: once if all items agree on it, else in an array.
#include "targets/host/ItemLoops.h"

#include "format/abi.hpp"
#include "support/Names.h"
#include "targets/Barriers.h"
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

/// Arrays are a little longer than a group, so that they do not all fall in the same cache sets.
constexpr uint64_t ArrayItems = abi::max_group_items + 16;
/// An address that is computed again is seen to be contiguous, and one that was saved is not.
constexpr int MaxRecomputedInstructions = 32;
constexpr uint32_t NoRegion = 0;

bool isCheap(const Instruction& I) {
  return isa<CastInst, CmpInst, GetElementPtrInst, SelectInst, MinMaxIntrinsic>(I) || calleeName(I) == names::LocalId ||
         isInvariantLoad(I) || (isa<BinaryOperator>(I) && !I.isIntDivRem() && I.getOpcode() != Instruction::FDiv);
}

/// Whether it follows cheaply from the item's ids and from what the whole group shares.
bool isRecomputable(const Value& V, const ItemDivergence& Divergence, int& Budget) {
  const auto* I = dyn_cast<Instruction>(&V);
  if (!I || !Divergence.varies(V))
    return true;
  --Budget;
  return isCheap(*I) && Budget >= 0 && all_of(I->operand_values(), [&](const Value* Operand) {
           return isRecomputable(*Operand, Divergence, Budget);
         });
}

/// What the group shares is saved instead, unless it is as cheap to load again.
Value* recompute(Builder& B, Value& V, const SmallPtrSetImpl<const Value*>& Repeated) {
  if (!Repeated.contains(&V))
    return &V;
  Instruction* Copy = cast<Instruction>(V).clone();
  for (Use& Operand : Copy->operands())
    Operand.set(recompute(B, *Operand, Repeated));
  return B.Insert(Copy);
}

struct SavedValue {
  AllocaInst* Current = nullptr; ///< The running item's copy, which ends up in registers.
  AllocaInst* Agreed = nullptr;  ///< Where it is saved, if all items agree on it.
  uint64_t ArrayOffset = 0;      ///< Otherwise.
  BasicBlock* Definition = nullptr;
  SmallVector<BasicBlock*> LiveInto;
};

struct LoopNest {
  std::array<PHINode*, abi::dimensions> Ids{};
  Value* Item = nullptr;
  BasicBlock* Body = nullptr; ///< Not yet terminated.
  BasicBlock* Latch = nullptr;
  BasicBlock* Exit = nullptr;
};

class GroupBuilder {
public:
  explicit GroupBuilder(Function& F) : F(F), Context(F.getContext()) {}

  ItemLoops run(ArrayRef<uint64_t> Group) {
    // An item's own function will not know which of its pointers the parameters were.
    for (Instruction* Load : filter_to_vector(collect(F), [](Instruction* I) { return isInvariantLoad(*I); }))
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
    BasicBlock& Prologue = F.getEntryBlock();
    Starts.push_back(Prologue.getSingleSuccessor());
    append_range(Starts, splitAtBarriers(F));
    const SmallVector<BasicBlock*> Original(drop_begin(make_pointer_range(F)));
    Builder B(Prologue.getTerminator());
    for (const unsigned D : seq(abi::dimensions))
      Extents[D] = !Group.empty() ? static_cast<Value*>(B.getInt64(Group[D]))
                                  : loadInvariant(B, B.getInt64Ty(), F.getArg(GroupParameter),
                                                  offsetof(abi::host_group, items) + (D * sizeof(uint64_t)));
    if (Starts.size() > 1)
      saveWhatCrossesBarriers();

    Finish = BasicBlock::Create(Context, "", &F);
    Builder(Finish).CreateRetVoid();
    NextRegion = createAlloca(F, B.getInt32Ty());
    for (BasicBlock* Start : Starts)
      Preheaders[Start] = BasicBlock::Create(Context, "", &F);
    for (BasicBlock* Start : Starts)
      createRegion(*Start);
    Prologue.getTerminator()->setSuccessor(0, Preheaders[Starts.front()]);
    for (BasicBlock* Block : Original)
      Block->dropAllReferences();
    for (BasicBlock* Block : Original)
      Block->eraseFromParent();
    ItemLoops Result{.Bytes = Bytes};
    for (const LoopNest& Nest : Nests)
      Result.Rows.push_back(outline(Nest));
    return Result;
  }

private:
  uint64_t reserveArray(uint64_t ElementBytes, Align Alignment) {
    // `items` itself is aligned only as local memory is; see addressOfVariable.
    const uint64_t Offset = alignTo(Bytes, abi::max_local_alignment);
    Bytes = Offset + (ElementBytes * ArrayItems) + (Alignment > abi::max_local_alignment ? Alignment.value() : 0);
    return Offset;
  }

  Value* element(Builder& B, uint64_t ArrayOffset, uint64_t ElementBytes, Value* Item) {
    Value* Array = B.CreateInBoundsPtrAdd(F.getArg(ItemsParameter), B.getInt64(ArrayOffset));
    return B.CreateInBoundsGEP(ArrayType::get(B.getInt8Ty(), ElementBytes), Array, Item);
  }

  Value* element(Builder& B, const SavedValue& Saved, Value* Item) {
    return element(B, Saved.ArrayOffset, F.getDataLayout().getTypeAllocSize(Saved.Current->getAllocatedType()), Item);
  }

  Value* addressOfVariable(Builder& B, uint64_t ArrayOffset, uint64_t Stride, Align Alignment) {
    Value* Address = element(B, ArrayOffset, Stride, B.CreateLoad(B.getInt64Ty(), CurrentItem));
    if (Alignment <= abi::max_local_alignment)
      return Address;
    return B.CreatePtrAdd(Address,
                          B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Address, B.getInt64Ty())), Alignment.value() - 1));
  }

  void recomputeAfterBarriers(function_ref<bool(Instruction*)> Crosses) {
    const ItemDivergence Divergence(F, ArrayRef(Starts).drop_front());
    SmallPtrSet<const Value*, 32> Repeated;
    SmallVector<Use*> Uses;
    const ReversePostOrderTraversal<Function*> Order(&F);
    for (BasicBlock* Block : drop_begin(Order)) {
      for (Instruction& I : *Block) {
        int Budget = MaxRecomputedInstructions;
        const auto IsAtHand = [&](const Value* Each) {
          return !isa<Instruction>(Each) || (isa<GetElementPtrInst>(Each) && Repeated.contains(Each));
        };
        if (!(Divergence.varies(I) ? isRecomputable(I, Divergence, Budget)
                                   : isCheap(I) && all_of(I.operand_values(), IsAtHand)))
          continue;
        Repeated.insert(&I);
        if (Crosses(&I))
          append_range(Uses, make_pointer_range(I.uses()));
      }
    }
    // Last first, so that nothing is copied whose operands have already been replaced.
    for (Use* Each : reverse(Uses)) {
      auto* I = cast<Instruction>(Each->get());
      if (Repeated.contains(I) && insertionPointFor(*Each)->getParent() != I->getParent())
        rebuildOperand(*Each, [&](Builder& B) { return recompute(B, *I, Repeated); });
    }
  }

  void saveWhatCrossesBarriers() {
    const SmallPtrSet<BasicBlock*, 8> AfterBarriers(from_range, drop_begin(Starts));
    const auto Crosses = [&](Instruction* I) {
      return !I->getParent()->isEntryBlock() && !liveInto(*I, AfterBarriers).empty();
    };
    recomputeAfterBarriers(Crosses);

    const ItemDivergence Divergence(F, ArrayRef(Starts).drop_front());
    if (Divergence.hasEarlyExits())
      RunningFlags = reserveArray(1, Align(1));
    const SmallVector<AllocaInst*> Variables = collect<AllocaInst>(F);
    SmallVector<std::pair<Instruction*, SavedValue>> Crossing;
    for (Instruction* I : filter_to_vector(collect(F), Crosses)) {
      SavedValue Value{.Definition = I->getParent(), .LiveInto = liveInto(*I, AfterBarriers)};
      if (Divergence.varies(*I))
        Value.ArrayOffset = reserveArray(F.getDataLayout().getTypeAllocSize(I->getType()), Align(1));
      else
        Value.Agreed = createAlloca(F, I->getType());
      Crossing.emplace_back(I, Value);
    }
    for (auto& [I, Value] : Crossing) {
      Value.Current = DemoteRegToStack(*I);
      Saved.push_back(Value);
    }

    CurrentItem = createAlloca(F, Type::getInt64Ty(Context));
    for (AllocaInst* Variable : Variables) {
      const Align Alignment = Variable->getAlign();
      const uint64_t Stride =
          alignTo(Variable->getAllocationSize(F.getDataLayout()).value_or(TypeSize::getZero()), Alignment);
      const uint64_t Offset = reserveArray(Stride, Alignment);
      relocateAlloca(*Variable, [&](Builder& B) { return addressOfVariable(B, Offset, Stride, Alignment); });
    }
  }

  LoopNest createLoops(Builder& B) {
    LoopNest Nest;
    Nest.Item = B.getInt64(0);
    Nest.Latch = Nest.Exit = BasicBlock::Create(Context, "", &F);
    for (const unsigned D : reverse(seq(abi::dimensions))) {
      BasicBlock* Before = B.GetInsertBlock();
      Nest.Body = BasicBlock::Create(Context, "", &F);
      auto* Latch = BasicBlock::Create(Context, "", &F);
      B.CreateBr(Nest.Body);
      B.SetInsertPoint(Nest.Body);
      PHINode* Id = Nest.Ids[D] = B.CreatePHI(B.getInt64Ty(), 2);
      if (D == 0) {
        Nest.Body = BasicBlock::Create(Context, "", &F);
        B.CreateBr(Nest.Body);
        B.SetInsertPoint(Nest.Body);
      }
      Nest.Item = B.CreateNSWAdd(B.CreateNSWMul(Nest.Item, Extents[D]), Id);

      Builder End(Latch);
      Value* Next = End.CreateAdd(Id, End.getInt64(1), "", /*HasNUW=*/true, /*HasNSW=*/true);
      End.CreateCondBr(End.CreateICmpEQ(Next, Extents[D]), Nest.Latch, Id->getParent());
      Id->addIncoming(B.getInt64(0), Before);
      Id->addIncoming(Next, Latch);
      Nest.Latch = Latch;
    }
    return Nest;
  }

  /// The way out of a region for one item: to the barrier before `Start`, or with null, out of the kernel.
  BasicBlock* createItemExit(BasicBlock* Start, const LoopNest& Nest, const SetVector<BasicBlock*>& Region) {
    Builder B(BasicBlock::Create(Context, "", &F));
    for (const SavedValue& Each : Saved) {
      if (is_contained(Each.LiveInto, Start) && Region.contains(Each.Definition))
        B.CreateAlignedStore(B.CreateLoad(Each.Current->getAllocatedType(), Each.Current),
                             Each.Agreed ? Each.Agreed : element(B, Each, Nest.Item), alignmentOf(Each));
    }
    if (Start)
      B.CreateStore(B.getInt32(numberOf(*Start)), NextRegion);
    if (RunningFlags)
      B.CreateStore(B.getInt8(Start ? 1 : 0), element(B, *RunningFlags, 1, Nest.Item));
    B.CreateBr(Nest.Latch);
    return B.GetInsertBlock();
  }

  static Align alignmentOf(const SavedValue& Each) {
    return std::min(Each.Current->getDataLayout().getABITypeAlign(Each.Current->getAllocatedType()),
                    Align(abi::max_local_alignment));
  }

  uint32_t numberOf(BasicBlock& Start) const { return std::distance(Starts.begin(), find(Starts, &Start)); }

  void createRegion(BasicBlock& Start) {
    SetVector<BasicBlock*> Region;
    SmallSetVector<BasicBlock*, 4> Following;
    Region.insert(&Start);
    for (size_t Next = 0; Next < Region.size(); ++Next) {
      for (BasicBlock* Successor : successors(Region[Next]))
        Preheaders.contains(Successor) ? Following.insert(Successor) : Region.insert(Successor);
    }

    Builder B(Preheaders[&Start]);
    B.CreateStore(B.getInt32(NoRegion), NextRegion);
    const auto LiveIn =
        filter_to_vector(Saved, [&](const SavedValue& Each) { return is_contained(Each.LiveInto, &Start); });
    const auto AgreedValues = map_to_vector(LiveIn, [&](const SavedValue& Each) -> Value* {
      return Each.Agreed ? B.CreateLoad(Each.Agreed->getAllocatedType(), Each.Agreed) : nullptr;
    });
    const LoopNest Nest = createLoops(B);
    if (RunningFlags && &Start != Starts.front()) {
      auto* Running = BasicBlock::Create(Context, "", &F);
      B.CreateCondBr(B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), element(B, *RunningFlags, 1, Nest.Item))), Running,
                     Nest.Latch);
      B.SetInsertPoint(Running);
    }
    if (CurrentItem)
      B.CreateStore(Nest.Item, CurrentItem);
    for (const auto& [Each, Agreed] : zip(LiveIn, AgreedValues))
      B.CreateStore(Agreed ? Agreed
                           : B.CreateAlignedLoad(Each.Current->getAllocatedType(), element(B, Each, Nest.Item),
                                                 alignmentOf(Each)),
                    Each.Current);

    B.CreateBr(cloneRegion(Region, Following, Nest));
    Nests.push_back(Nest);
    B.SetInsertPoint(Nest.Exit);
    SwitchInst* Switch = B.CreateSwitch(B.CreateLoad(B.getInt32Ty(), NextRegion), Finish);
    for (BasicBlock* Each : Following)
      Switch->addCase(B.getInt32(numberOf(*Each)), Preheaders[Each]);
  }

  /// Moves what one item does to a function, which has its own copy of every variable that is not the group's.
  ItemRow outline(const LoopNest& Nest) {
    // With this edge the function has one way out, even if no item ever takes it.
    BasicBlock* Rest = Nest.Body->splitBasicBlock(Nest.Body->begin());
    Nest.Body->getTerminator()->eraseFromParent();
    Builder(Nest.Body).CreateCondBr(ConstantInt::getTrue(Context), Rest, Nest.Latch);
    SetVector<BasicBlock*> Blocks;
    Blocks.insert(Nest.Body);
    for (size_t Next = 0; Next < Blocks.size(); ++Next)
      Blocks.insert_range(
          make_filter_range(successors(Blocks[Next]), [&](BasicBlock* Each) { return Each != Nest.Latch; }));
    for (BasicBlock* Block : Blocks) {
      for (LifetimeIntrinsic* Marker : map_to_vector(
               make_filter_range(make_pointer_range(*Block), IsaPred<LifetimeIntrinsic>), CastTo<LifetimeIntrinsic>))
        Marker->eraseFromParent();
    }
    Function* Item = CodeExtractor(Blocks.getArrayRef()).extractCodeRegion(CodeExtractorAnalysisCache(F));
    Item->removeFnAttr(Attribute::NoInline);
    Item->addFnAttr(Attribute::AlwaysInline);
    auto* Call = cast<CallInst>(Item->user_back());
    for (auto [Passed, Parameter] : zip(Call->args(), Item->args())) {
      const auto* Variable = dyn_cast<AllocaInst>(Passed);
      if (Variable && Variable != NextRegion &&
          none_of(Saved, [&](const SavedValue& Each) { return Each.Agreed == Variable; }))
        Parameter.replaceAllUsesWith(Builder(&Item->front().front()).Insert(Variable->clone()));
    }
    return {Nest.Ids[0], Extents[0], Call, Nest.Latch->getTerminator()->getSuccessor(0)};
  }

  BasicBlock* cloneRegion(const SetVector<BasicBlock*>& Region, const SmallSetVector<BasicBlock*, 4>& Following,
                          const LoopNest& Nest) {
    ValueToValueMapTy Clones;
    SmallVector<BasicBlock*> Blocks;
    for (BasicBlock* Block : Region) {
      Blocks.push_back(CloneBasicBlock(Block, Clones, "", &F));
      Clones[Block] = Blocks.back();
      for (PHINode& Phi : Blocks.back()->phis())
        Phi.removeIncomingValueIf([&](unsigned Index) { return !Region.contains(Phi.getIncomingBlock(Index)); }, false);
    }
    // The region's own start can follow it, and phis must still name that block's clone.
    for (BasicBlock* Start : Following) {
      BasicBlock* Exit = createItemExit(Start, Nest, Region);
      for (BasicBlock* Block : Blocks)
        Block->getTerminator()->replaceSuccessorWith(Start, Exit);
    }
    remapInstructionsInBlocks(Blocks, Clones);

    for (BasicBlock* Block : Blocks) {
      for (Instruction& I : make_early_inc_range(*Block)) {
        if (calleeName(I) == names::LocalId) {
          replace(I, Nest.Ids[cast<ConstantInt>(I.getOperand(0))->getZExtValue()]);
        } else if (isa<ReturnInst>(I)) {
          Builder(&I).CreateBr(createItemExit(nullptr, Nest, Region));
          I.eraseFromParent();
        }
      }
    }
    return Blocks.front();
  }

  Function& F;
  LLVMContext& Context;
  SmallVector<BasicBlock*> Starts; ///< Of the regions; each one's number is its index.
  DenseMap<BasicBlock*, BasicBlock*> Preheaders;
  std::array<Value*, abi::dimensions> Extents{};
  SmallVector<SavedValue> Saved;
  SmallVector<LoopNest> Nests;
  std::optional<uint64_t> RunningFlags; ///< An array, if items can return while others go on.
  AllocaInst* CurrentItem = nullptr;
  AllocaInst* NextRegion = nullptr;
  BasicBlock* Finish = nullptr;
  uint64_t Bytes = 0;
};

} // namespace

ItemLoops createItemLoops(Function& F, ArrayRef<uint64_t> Group) { return GroupBuilder(F).run(Group); }

} // namespace reach
