#include "targets/host/VectorLoops.h"

#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "support/Passes.h"
#include "targets/host/Steps.h"
#include "vectorize/Divergence.h"
#include "vectorize/Vectorize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// A range with this many items writes more than a last-level cache keeps.
constexpr uint64_t StreamingItems = uint64_t{1} << 23U;
constexpr size_t LongChainInstructions = 100;
constexpr size_t MaxInterleavedInstructions = 600;

/// A loop or a call is a chain of dependent operations, so several vectors must be in flight to fill the machine.
unsigned chooseWidth(Function& Item, const Argument& Id, VectorUnit Unit) {
  const unsigned Native = Unit.Bits / 32;
  const unsigned Several = Unit.Bits >= 512 ? 4 : 2; // It has twice the registers.
  if (Item.getInstructionCount() > MaxInterleavedInstructions || !collect<AllocaInst>(Item).empty())
    return Native;
  const auto IsMaths = [](CallBase* Call) { return isVendorMaths(*Call->getCalledFunction()); };
  if (!LoopInfo(DominatorTree(Item)).empty() || any_of(collect<CallBase>(Item), IsMaths))
    return Native * Several;
  // A wider vector crosses the end of a row more often.
  const auto Divisions = filter_to_vector(collect(Item), [](Instruction* I) { return I->isIntDivRem(); });
  if (any_of(Divisions, [&](Instruction* Each) { return followsId(*Each->getOperand(0), Id); }))
    return Native;
  if (!Divisions.empty() || Item.getInstructionCount() > LongChainInstructions)
    return Native * Several;
  unsigned Narrowest = 32;
  for (StoreInst* Store : collect<StoreInst>(Item))
    Narrowest =
        std::min<unsigned>(Narrowest, Item.getDataLayout().getTypeAllocSizeInBits(Store->getValueOperand()->getType()));
  return Unit.Bits / Narrowest;
}

/// Where all that an item does of its own is inside `if (id < n)` or `if (id == 0)`, how many items need to run. It is
/// at least 1, since every item also notes where the group goes next. Null for any other item.
Value* workingItems(Builder& B, CallInst& Call, Argument& Id) {
  using namespace PatternMatch;
  Function& Item = *Id.getParent();
  CmpPredicate Relation;
  Value* Limit = nullptr;
  BasicBlock* Working = nullptr;
  BasicBlock* Idle = nullptr;
  if (!match(Item.front().getTerminator(),
             m_Br(m_c_ICmp(Relation, m_TruncOrSelf(m_Specific(&Id)), m_Value(Limit)), Working, Idle)) ||
      !isa<Argument, ConstantInt>(Limit) || Limit == &Id || Limit->getType()->getIntegerBitWidth() < 32)
    return nullptr;
  if (ICmpInst::isGE(Relation) || Relation == ICmpInst::ICMP_NE) {
    Relation = ICmpInst::getInversePredicate(Relation);
    std::swap(Working, Idle);
  }
  const Divergence Shapes(Item, &Id);
  const auto IsShared = [&](const Instruction& I) { return !Shapes.varies(&I) || !I.mayHaveSideEffects(); };
  if (!(ICmpInst::isLT(Relation) || (Relation == ICmpInst::ICMP_EQ && match(Limit, m_Zero()))) ||
      !isa<ReturnInst>(Idle->getTerminator()) || collect<ReturnInst>(Item).size() != 1 ||
      !all_of(Item.front(), IsShared) || !all_of(*Idle, IsShared))
    return nullptr;
  if (const auto* Parameter = dyn_cast<Argument>(Limit))
    Limit = Call.getArgOperand(Parameter->getArgNo());
  const bool IsSigned = ICmpInst::isSigned(Relation);
  Limit = B.CreateBinaryIntrinsic(IsSigned ? Intrinsic::smax : Intrinsic::umax,
                                  B.CreateIntCast(Limit, B.getInt64Ty(), IsSigned), B.getInt64(1));
  return B.CreateBinaryIntrinsic(Intrinsic::umin, Limit, B.getInt64(INT32_MAX));
}

class RowWriter {
public:
  RowWriter(Function& Entry, VectorUnit Unit, TargetMachine& Machine, bool HasBarriers)
      : Entry(Entry), Unit(Unit), Machine(Machine), HasBarriers(HasBarriers) {}

  /// Why the row stays scalar code that is worth optimising, if so. The text is empty where that is as it should be.
  std::optional<Message> run(const ItemRow& Row) {
    Function& Item = *Row.Call->getCalledFunction();
    const auto* Id = find(Row.Call->args(), Row.Id);
    runPasses(Item, "sroa,early-cse,simplifycfg,adce", &Machine);
    // Such an item is a whole group's work, and its own loops are what to vectorise.
    const auto* Known = dyn_cast<ConstantInt>(Row.Length);
    if (Id == Row.Call->arg_end() || Item.getArg(Id->getOperandNo())->use_empty() ||
        (Known && Known->getZExtValue() <= 2))
      return LoopInfo(DominatorTree(Item)).empty() ? std::nullopt : std::optional(Message());
    Vectorizer Lanes(Item, Id->getOperandNo(), Machine);
    const auto Missed = [](const Instruction& At, StringRef Why) {
      // An instruction that Reach made has no line, so the item's first stands in.
      const auto HasLine = [](const Instruction& I) { return I.getDebugLoc() && I.getDebugLoc().getLine() != 0; };
      const auto All = instructions(*At.getFunction());
      Message Remark = locate(HasLine(At) || none_of(All, HasLine) ? At : *find_if(All, HasLine));
      Remark.Text = ("items are not vectorised: " + Why).str();
      return Remark;
    };
    if (const auto Found = Lanes.obstacle())
      return Missed(*Found->At, Found->Why);

    const VectorMaths Maths = [&](Builder& B, StringRef Name, ArrayRef<Value*> Args) {
      return callVectorMaths(B, Unit, Name, Args);
    };
    const unsigned Native = Unit.Bits / 32;
    // The rows of a group that waits at barriers are short.
    const unsigned Width = HasBarriers || any_of(instructions(Item), involvesOtherLanes)
                               ? Native
                               : chooseWidth(Lanes.prepared(), *Lanes.prepared().getArg(Id->getOperandNo()), Unit);
    const VectorFunction Whole =
        Lanes.run({.Width = Width, .MayGiveUp = true, .Prefetches = !HasBarriers, .Maths = Maths});
    if (Whole.Gain < 1) {
      Whole.Code->eraseFromParent();
      return Missed(Item.front().back(), "neighbouring items use memory that is far apart, so scalar code is faster");
    }
    const VectorFunction Rest = Lanes.run({.Width = Native, .IsPartial = true, .Maths = Maths});

    BasicBlock* Before = Row.Id->getIncomingBlock(0);
    Builder B(Before->getTerminator());
    Value* Streams = Whole.MayStream && !HasBarriers ? streams(Item) : B.getFalse();
    Value* Length = Row.Length;
    if (Value* Working = workingItems(B, *Row.Call, *Item.getArg(Id->getOperandNo())))
      Length = B.CreateBinaryIntrinsic(Intrinsic::umin, Length,
                                       B.CreateAnd(B.CreateAdd(Working, B.getInt64(Width - 1)), ~uint64_t{Width - 1}));
    Before->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Before);
    B.SetCurrentDebugLocation(Row.Call->getDebugLoc());
    const auto Call = [&](const VectorFunction& Callee, Value* First, Value* Count) {
      SmallVector<Value*> Args(Row.Call->args());
      Args[Id->getOperandNo()] = First;
      Args.append({Count, Streams});
      return B.CreateCall(Callee.Code, Args);
    };
    // What is too short for a whole vector, or not simple enough, goes to the general code.
    createLoop(B, B.getInt64(0), Length, Width, [&](Value* First) {
      BasicBlock* Fast = createBlock();
      BasicBlock* General = createBlock();
      BasicBlock* Done = createBlock();
      MDNode* Likely = MDBuilder(B.getContext()).createLikelyBranchWeights();
      Value* End = B.CreateNUWAdd(First, B.getInt64(Width));
      Value* IsWhole = B.CreateICmpULE(End, Length);
      if (Known && Known->getZExtValue() % Width == 0)
        IsWhole = B.getTrue();
      B.CreateCondBr(IsWhole, Fast, General, Likely);
      B.SetInsertPoint(Fast);
      B.CreateCondBr(Call(Whole, First, B.getInt64(Width)), Done, General, Likely);
      B.SetInsertPoint(General);
      End = B.CreateBinaryIntrinsic(Intrinsic::umin, End, Length);
      createLoop(B, First, End, Native, [&](Value* Part) { Call(Rest, Part, B.CreateSub(End, Part)); });
      B.CreateBr(Done);
      B.SetInsertPoint(Done);
    });
    B.CreateBr(Row.After);
    EliminateUnreachableBlocks(Entry);
    Item.eraseFromParent();
    return std::nullopt;
  }

private:
  BasicBlock* createBlock() { return BasicBlock::Create(Entry.getContext(), "", &Entry); }

  /// It runs at least once.
  void createLoop(Builder& B, Value* Start, Value* End, unsigned Step, function_ref<void(Value*)> Body) {
    BasicBlock* Before = B.GetInsertBlock();
    BasicBlock* Top = createBlock();
    B.CreateBr(Top);
    B.SetInsertPoint(Top);
    PHINode* First = B.CreatePHI(B.getInt64Ty(), 2);
    Body(First);
    Value* Next = B.CreateAdd(First, B.getInt64(Step), "", /*HasNUW=*/true, /*HasNSW=*/true);
    First->addIncoming(Start, Before);
    First->addIncoming(Next, B.GetInsertBlock());
    BasicBlock* After = createBlock();
    B.CreateCondBr(B.CreateICmpULT(Next, End), Top, After);
    B.SetInsertPoint(After);
  }

  /// Streamed stores are not ordered with others until a fence.
  Value* streams(Function& Item) {
    Builder B(Entry.getEntryBlock().getTerminator());
    if (any_of(instructions(Item), [](Instruction& I) { return I.isAtomic() && isa<StoreInst, FenceInst>(I); }))
      return B.getFalse();
    Value* Items = B.getInt64(1);
    for (const unsigned D : seq(3U))
      Items = B.CreateMul(Items, loadGlobalSize(B, Entry.getArg(HeaderParameter), D));
    Value* IsLarge = B.CreateICmpUGE(Items, B.getInt64(StreamingItems));
    for (ReturnInst* Return : collect<ReturnInst>(Entry))
      Builder(SplitBlockAndInsertIfThen(IsLarge, Return->getIterator(), false))
          .CreateFence(AtomicOrdering::SequentiallyConsistent);
    return IsLarge;
  }

  Function& Entry;
  VectorUnit Unit;
  TargetMachine& Machine;
  bool HasBarriers;
};

} // namespace

bool vectoriseRows(Function& Entry, ArrayRef<ItemRow> Rows, VectorUnit Unit, TargetMachine& Machine,
                   std::vector<Message>& Remarks) {
  bool AreAll = true;
  for (const ItemRow& Each : Rows) {
    if (std::optional<Message> Remark = RowWriter(Entry, Unit, Machine, Rows.size() > 1).run(Each)) {
      AreAll = false;
      if (!Remark->Text.empty() && !is_contained(Remarks, *Remark))
        Remarks.push_back(std::move(*Remark));
    }
  }
  return AreAll;
}

} // namespace reach
