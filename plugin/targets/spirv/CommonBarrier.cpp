#include "targets/spirv/CommonBarrier.h"

#include "legalize/LocalMemory.h"
#include "support/Names.h"
#include "targets/Barriers.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach::spirv {
namespace {

constexpr uint32_t Returned = 0;

void createBarrier(Builder& B) { callByName(B, names::Barrier, B.getVoidTy()); }

} // namespace

void keepReturnedItemsAtBarriers(Function& Entry) {
  const SmallVector<BasicBlock*> AfterBarriers = splitAtBarriers(Entry);
  if (AfterBarriers.empty() || !ItemDivergence(Entry, AfterBarriers).hasEarlyExits()) {
    for (BasicBlock* After : AfterBarriers) {
      Builder B(&After->front());
      createBarrier(B);
    }
    return;
  }

  const SmallPtrSet<BasicBlock*, 8> Targets(from_range, AfterBarriers);
  for (Instruction* I : collect(Entry)) {
    if (!isa<AllocaInst>(I) && !liveInto(*I, Targets).empty())
      DemoteRegToStack(*I);
  }
  LLVMContext& Context = Entry.getContext();
  const auto NewBlock = [&] { return BasicBlock::Create(Context, "", &Entry); };
  BasicBlock* Head = NewBlock();
  BasicBlock* Meeting = NewBlock();
  BasicBlock* Exit = NewBlock();

  // In each round the items that are still running write its number to local memory. There are two places, used in
  // turn, since an item can be writing for one round while another still reads for the last.
  Builder B(Context);
  GlobalVariable* Rounds =
      createLocalVariable(*Entry.getParent(), "reach_rounds", 2 * sizeof(uint32_t), sizeof(uint32_t));
  AllocaInst* Place = createAlloca(Entry, B.getInt32Ty());
  AllocaInst* Round = createAlloca(Entry, B.getInt32Ty());
  BasicBlock& Prologue = Entry.getEntryBlock();
  BasicBlock* Start = Prologue.splitBasicBlock(Prologue.getTerminator());
  for (Instruction& I : make_early_inc_range(reverse(Prologue))) {
    if (!isa<AllocaInst>(I) && !I.isTerminator())
      I.moveBefore(Start->begin());
  }
  const auto GoToMeeting = [&](Instruction& Leaving, uint32_t From) {
    B.SetInsertPoint(&Leaving);
    B.CreateStore(B.getInt32(From), Place);
    B.CreateBr(Meeting);
    Leaving.eraseFromParent();
  };
  for (ReturnInst* Return : collect<ReturnInst>(Entry))
    GoToMeeting(*Return, Returned);
  B.SetInsertPoint(Head);
  // As a phi of constants, Intel's compiler for CPUs would take it to be the same for all items.
  const auto LoadPlace = [&] { return B.CreateLoad(B.getInt32Ty(), Place, /*isVolatile=*/true); };
  SwitchInst* Resume = B.CreateSwitch(LoadPlace(), Meeting);
  for (const auto [Index, After] : enumerate(AfterBarriers)) {
    GoToMeeting(*After->getSinglePredecessor()->getTerminator(), Index + 1);
    Resume->addCase(B.getInt32(Index + 1), After);
  }
  ConstantInt* AtStart = B.getInt32(AfterBarriers.size() + 1);
  Resume->addCase(AtStart, Start);

  Prologue.getTerminator()->setSuccessor(0, Head);
  B.SetInsertPoint(Prologue.getTerminator());
  B.CreateStore(AtStart, Place);
  B.CreateStore(B.getInt32(0), Round);
  for (const unsigned Turn : {0U, 1U})
    B.CreateStore(B.getInt32(0), B.CreateConstGEP1_32(B.getInt32Ty(), Rounds, Turn));
  createBarrier(B);

  B.SetInsertPoint(Meeting);
  Value* Number = B.CreateAdd(B.CreateLoad(B.getInt32Ty(), Round), B.getInt32(1));
  B.CreateStore(Number, Round);
  Value* Slot = B.CreateGEP(B.getInt32Ty(), Rounds, B.CreateAnd(Number, 1));
  Value* IsRunning = B.CreateICmpNE(LoadPlace(), B.getInt32(Returned));
  createBarrier(B);
  Instruction* Barrier = &Meeting->back();
  B.CreateCondBr(B.CreateICmpEQ(B.CreateLoad(B.getInt32Ty(), Slot), Number), Head, Exit);
  Builder(SplitBlockAndInsertIfThen(IsRunning, Barrier->getIterator(), false)).CreateStore(Number, Slot);
  Builder(Exit).CreateRetVoid();
}

} // namespace reach::spirv
