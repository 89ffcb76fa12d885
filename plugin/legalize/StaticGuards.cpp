#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

/// What reach_device_guard_try returns while another item holds the guard.
constexpr uint32_t Busy = 2;

bool isGuardedBy(const Value& Variable, const Value& Guard) {
  const StringRef Guarded = Guard.getName().split('.').first.drop_front(StringRef("_ZGV").size());
  StringRef Name = Variable.getName().split('.').first;
  const bool IsItsTemporary = Name.consume_front("_ZGR");
  return isa<GlobalVariable>(Variable) &&
         (&Variable == &Guard ||
          (IsItsTemporary ? Name.starts_with(Guarded) : Name.consume_front("_Z") && Name == Guarded));
}

/// Hides the static from lowerGlobals, which refuses other writes.
void permitWrites(Instruction& I, Value& Guard) {
  for (Use& Operand : I.operands()) {
    if (isa<Constant>(Operand) && Operand->getType()->isPointerTy() &&
        isGuardedBy(*getUnderlyingObject(Operand), Guard))
      rebuildOperand(Operand,
                     [&](Builder& B) { return callByName(B, names::Initialising, B.getPtrTy(), {Operand.get()}); });
  }
}

/// The items that wait and the one that initialises go round one loop, through one latch. Were the initialiser outside
/// it, a device that runs items in lock step would never get there.
void lowerGuard(CallBase& Acquire) {
  Function& F = *Acquire.getFunction();
  Value* Guard = Acquire.getArgOperand(0);
  BasicBlock* Header = Acquire.getParent()->splitBasicBlock(&Acquire);
  BasicBlock* Decided = Header->splitBasicBlock(Acquire.getNextNode());
  auto* Latch = BasicBlock::Create(F.getContext(), "", &F);

  Builder B(&Acquire);
  CallInst* State = callByName(B, "reach_device_guard_try", B.getInt32Ty(), {Guard});
  B.CreateCondBr(B.CreateICmpEQ(State, B.getInt32(Busy)), Latch, Decided);
  Header->back().eraseFromParent();
  replace(Acquire, State);
  B.SetInsertPoint(Latch);
  permitWrites(*callByName(B, "reach_device_guard_pause", B.getVoidTy(), {Guard}), *Guard);
  B.CreateBr(Header);
  permitWrites(*State, *Guard);

  SmallSetVector<BasicBlock*, 8> Initialiser;
  Initialiser.insert(Decided->getTerminator()->getSuccessor(0));
  for (size_t Next = 0; Next < Initialiser.size(); ++Next) {
    BasicBlock* Block = Initialiser[Next];
    bool IsLast = false;
    for (Instruction& I : *Block) {
      const StringRef Callee = calleeName(I);
      IsLast = (Callee == "__cxa_guard_release" || Callee == "__cxa_guard_abort") && I.getOperand(0) == Guard;
      permitWrites(I, *Guard);
      if (IsLast && Callee == "__cxa_guard_release") {
        changeToUnreachable(I.getNextNode());
        Block->back().eraseFromParent();
        Builder(Block).CreateBr(Latch);
      }
      if (IsLast)
        break;
    }
    if (!IsLast)
      Initialiser.insert_range(successors(Block));
  }
}

} // namespace

void lowerStaticGuards(Function& F) {
  for (CallBase* Call : callsTo(*F.getParent(), "__cxa_guard_acquire")) {
    if (Call->getFunction() == &F)
      lowerGuard(*Call);
  }
}

} // namespace reach
