#include "optimize/MergeItems.h"

#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "support/Evolution.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "vectorize/Vectorize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace reach {
namespace {

constexpr unsigned WidestAccess = 16;
/// With fewer, the threads that are left would not fill a large GPU.
constexpr uint64_t FewestItems = uint64_t{1} << 20U;
constexpr unsigned MaxMergedInstructions = 4000;
/// Where items read across rows, a group that is tall uses more of each sector that it fetches.
constexpr uint32_t NarrowGroup = 8;

/// A copy of the entry point that takes its id in dimension 0 as a last parameter.
Function& createItem(Function& Entry) {
  ValueToValueMapTy Clones;
  Function* Copy = CloneFunction(&Entry, Clones);
  Function* Item = withExtraParameters(*Copy, {Type::getInt64Ty(Entry.getContext())});
  Copy->eraseFromParent();
  Item->setLinkage(Function::InternalLinkage);
  Item->addFnAttr(Attribute::AlwaysInline);
  for (CallBase* Call : collect<CallBase>(*Item)) {
    if (calleeName(*Call) == names::GlobalId && cast<ConstantInt>(Call->getArgOperand(0))->isZero())
      replace(*Call, Item->getArg(2));
  }
  return *Item;
}

/// 1 if there is none.
unsigned chooseWidth(Function& Item, const format::assumptions& Assumed) {
  if (!LoopInfo(DominatorTree(Item)).empty() || !collect<AllocaInst>(Item).empty())
    return 1;
  unsigned Width = WidestAccess;
  for (StoreInst* Store : collect<StoreInst>(Item))
    Width = std::min<unsigned>(Width, std::max<uint64_t>(1, WidestAccess / Item.getDataLayout().getTypeAllocSize(
                                                                               Store->getValueOperand()->getType())));
  // A thread whose items are in two rows takes the slow path, and its whole warp waits for it.
  const auto OftenStraddles = [&](const Instruction& I) {
    const auto* Row = I.isIntDivRem() ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    return Row && Row->getValue().urem(Width) != 0 && Row->getValue().ult(512 * Width);
  };
  while (Width > 1 &&
         (any_of(instructions(Item), OftenStraddles) || Item.getInstructionCount() * Width > MaxMergedInstructions ||
          (!Assumed.items.empty() && Assumed.items[0] < 16 * Width)))
    Width /= 2;
  return Width;
}

/// LLVM's own inference gives up a few operations away from an access.
void inferAlignments(Function& F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  FunctionEvolution Analyses(F, Dominators, Loops);
  ScalarEvolution& Evolution = Analyses.Evolution;
  for (Instruction& I : instructions(F)) {
    if (Value* Address = getLoadStorePointerOperand(&I)) {
      const unsigned Zeros = std::min(Evolution.getMinTrailingZeros(Evolution.getSCEV(Address)), Log2_32(WidestAccess));
      setLoadStoreAlignment(&I, std::max(getLoadStoreAlignment(&I), Align(uint64_t{1} << Zeros)));
    }
  }
}

/// The items of the thread run together, or else one by one.
void rewriteEntry(Function& Entry, Function& Item, Function& Together, unsigned Width,
                  const format::assumptions& Assumed) {
  DISubprogram* Lines = Entry.getSubprogram();
  Entry.deleteBody();
  Builder B(BasicBlock::Create(Entry.getContext(), "", &Entry));
  if (Lines) {
    Entry.setSubprogram(Lines);
    B.SetCurrentDebugLocation(DILocation::get(Entry.getContext(), 0, 0, Lines));
  }
  const auto NewBlock = [&] { return BasicBlock::Create(Entry.getContext(), "", &Entry); };
  BasicBlock* Inside = NewBlock();
  BasicBlock* Whole = NewBlock();
  BasicBlock* Single = NewBlock();
  BasicBlock* Done = NewBlock();
  Builder(Done).CreateRetVoid();

  Value* Items = Assumed.items.empty() ? loadGlobalSize(B, Entry.getArg(0), 0) : B.getInt64(Assumed.items[0]);
  CallInst* Thread = callByName(B, names::GlobalId, B.getInt64Ty(), {B.getInt32(0)});
  if (Assumed.has_small_range)
    Thread->addRangeRetAttr(ConstantRange(APInt(64, 0), APInt(64, (uint64_t{1} << 31U) / Width)));
  Thread->addRetAttr(Attribute::NoUndef);
  Value* First = B.CreateMul(Thread, B.getInt64(Width), "", /*HasNUW=*/true, /*HasNSW=*/true);
  B.CreateCondBr(B.CreateICmpULT(First, Items), Inside, Done);

  B.SetInsertPoint(Inside);
  Value* End = B.CreateNUWAdd(First, B.getInt64(Width));
  B.CreateCondBr(B.CreateOr(B.CreateIsNull(B.CreateURem(Items, B.getInt64(Width))), B.CreateICmpULE(End, Items)), Whole,
                 Single);
  B.SetInsertPoint(Whole);
  B.CreateCondBr(B.CreateCall(&Together, {Entry.getArg(0), Entry.getArg(1), First, B.getInt64(Width), B.getFalse()}),
                 Done, Single);

  B.SetInsertPoint(Single);
  PHINode* Id = B.CreatePHI(B.getInt64Ty(), 3);
  B.CreateCall(&Item, {Entry.getArg(0), Entry.getArg(1), Id});
  Value* Next = B.CreateNUWAdd(Id, B.getInt64(1));
  Id->addIncoming(First, Inside);
  Id->addIncoming(First, Whole);
  Id->addIncoming(Next, Single);
  Instruction* Repeat =
      B.CreateCondBr(B.CreateICmpULT(Next, B.CreateBinaryIntrinsic(Intrinsic::umin, End, Items)), Single, Done);
  Repeat->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(
                          B.getContext(), nullptr, {},
                          {MDNode::get(B.getContext(), MDString::get(B.getContext(), "llvm.loop.unroll.disable"))}));
}

} // namespace

void mergeItems(Module& M, const format::kernel& Kernel, const format::assumptions& Assumed, TargetMachine& Machine,
                format::image& Image) {
  const bool IsSmall = !Assumed.items.empty() && Assumed.items[0] * Assumed.items[1] * Assumed.items[2] < FewestItems;
  if (Assumed.pointers.empty() || Kernel.observes_groups || Kernel.allocates || (Kernel.dimensions_read & 1U) == 0 ||
      (IsSmall && !Assumed.is_forced))
    return;
  Function& Entry = entryOf(M);
  Function& Item = createItem(Entry);
  {
    Vectorizer Lanes(Item, 2, Machine);
    const unsigned Width = Lanes.obstacle() ? 1 : chooseWidth(Lanes.prepared(), Assumed);
    const VectorFunction Together =
        Width > 1 ? Lanes.run({.Width = Width, .MayGiveUp = true, .IsForThread = true}) : VectorFunction();
    if (Together.DenseAccesses != 0 && Together.ScatteredAccesses <= Together.DenseAccesses) {
      rewriteEntry(Entry, Item, *Together.Code, Width, Assumed);
      Image.merged_items = Width;
      Image.group_width = Together.ScatteredAccesses != 0 ? NarrowGroup : 0;
    }
  }
  // Neighbours' addresses must become one base and constants, for repeated loads to be seen and alignment to be known.
  runPasses(M, "always-inline,globaldce,function(sroa,scalarizer,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
               "correlated-propagation,"
               "separate-const-offset-from-gep,reassociate,gvn,instcombine<no-verify-fixpoint>,infer-alignment)");
  inferAlignments(Entry);
}

} // namespace reach
