#include "targets/host/VectorLoops.h"

#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "support/Passes.h"
#include "vectorize/Vectorize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// A range with this many items writes more than a last-level cache keeps.
constexpr uint64_t StreamingItems = uint64_t{1} << 23U;
constexpr size_t MaxInterleavedInstructions = 400;

/// A loop or a call is a chain of dependent operations, so several vectors must be in flight to fill the machine.
unsigned chooseWidth(Function& Item, VectorUnit Unit) {
  const unsigned Native = Unit.Bits / 32;
  const unsigned Several = Unit.Bits >= 512 ? 4 : 2; // It has twice the registers.
  if (Item.getInstructionCount() > MaxInterleavedInstructions || !collect<AllocaInst>(Item).empty())
    return Native;
  const auto IsMaths = [](CallBase* Call) { return isVendorMaths(*Call->getCalledFunction()); };
  if (!LoopInfo(DominatorTree(Item)).empty() || any_of(collect<CallBase>(Item), IsMaths))
    return Native * Several;
  // A wider vector crosses the end of a row more often.
  if (any_of(instructions(Item), [](Instruction& I) { return I.isIntDivRem(); }))
    return Native;
  unsigned Narrowest = 32;
  for (StoreInst* Store : collect<StoreInst>(Item))
    Narrowest =
        std::min<unsigned>(Narrowest, Item.getDataLayout().getTypeAllocSizeInBits(Store->getValueOperand()->getType()));
  return Unit.Bits / Narrowest;
}

class RowWriter {
public:
  RowWriter(Function& Entry, VectorUnit Unit, TargetMachine& Machine, bool HasBarriers)
      : Entry(Entry), Unit(Unit), Machine(Machine), HasBarriers(HasBarriers) {}

  /// Why it did not, if so.
  std::optional<Message> run(const ItemRow& Row) {
    Function& Item = *Row.Call->getCalledFunction();
    const auto* Id = find(Row.Call->args(), Row.Id);
    if (Id == Row.Call->arg_end())
      return std::nullopt;
    runPasses(Item, "sroa,early-cse,simplifycfg", &Machine);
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
    const unsigned Width = HasBarriers ? Native : chooseWidth(Lanes.prepared(), Unit);
    const VectorFunction Whole = Lanes.run({.Width = Width, .Maths = Maths});
    if (Whole.Gain < 1) {
      Whole.Code->eraseFromParent();
      return Missed(Item.front().back(), "neighbouring items use memory that is far apart, so scalar code is faster");
    }
    const VectorFunction Rest = Lanes.run({.Width = Native, .IsPartial = true, .Maths = Maths});

    BasicBlock* Before = Row.Id->getIncomingBlock(0);
    Builder B(Before->getTerminator());
    Value* Streams = Whole.MayStream && !HasBarriers ? streams(Item) : B.getFalse();
    Value* Covered = B.CreateAnd(Row.Length, ~uint64_t{Width - 1});
    const auto Call = [&](const VectorFunction& Callee, unsigned Step) {
      return [&, Step](Builder& In, Value* First) {
        In.SetCurrentDebugLocation(Row.Call->getDebugLoc());
        SmallVector<Value*> Args(Row.Call->args());
        Args[Id->getOperandNo()] = First;
        Args.append(
            {In.CreateBinaryIntrinsic(Intrinsic::umin, In.CreateSub(Row.Length, First), In.getInt64(Step)), Streams});
        In.CreateCall(Callee.Code, Args);
      };
    };
    Before->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Before);
    createLoop(B, B.getInt64(0), Covered, Width, Call(Whole, Width));
    createLoop(B, Covered, Row.Length, Native, Call(Rest, Native));
    B.CreateBr(Row.After);
    EliminateUnreachableBlocks(Entry);
    Item.eraseFromParent();
    return std::nullopt;
  }

private:
  void createLoop(Builder& B, Value* Start, Value* End, unsigned Step, function_ref<void(Builder&, Value*)> Body) {
    BasicBlock* Before = B.GetInsertBlock();
    auto* Top = BasicBlock::Create(B.getContext(), "", &Entry);
    auto* After = BasicBlock::Create(B.getContext(), "", &Entry);
    B.CreateCondBr(B.CreateICmpULT(Start, End), Top, After);
    B.SetInsertPoint(Top);
    PHINode* First = B.CreatePHI(B.getInt64Ty(), 2);
    Body(B, First);
    Value* Next = B.CreateAdd(First, B.getInt64(Step), "", /*HasNUW=*/true, /*HasNSW=*/true);
    First->addIncoming(Start, Before);
    First->addIncoming(Next, Top);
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
      if (!is_contained(Remarks, *Remark))
        Remarks.push_back(std::move(*Remark));
    }
  }
  return AreAll;
}

} // namespace reach
