#include "legalize/X86.h"

#include "legalize/Legalize.h"

using namespace llvm;

namespace reach {
namespace {

bool lowerVoidIntrinsic(Builder& B, CallBase& Call) {
  const StringRef Name = calleeName(Call);
  if (Name.ends_with("fence")) {
    B.CreateFence(AtomicOrdering::SequentiallyConsistent);
  } else if (Name.contains(".maskstore.")) {
    B.CreateMaskedStore(Call.getArgOperand(2), Call.getArgOperand(0), Align(1), B.CreateIsNeg(Call.getArgOperand(1)));
  } else {
    return Name.ends_with(".pause") || Name.contains(".vzero") || Name.ends_with(".clflush");
  }
  return true;
}

} // namespace

void lowerX86(Function& F) {
  for (CallInst* Call : collect<CallInst>(F)) {
    Builder B(Call);
    Value* Result = nullptr;
    bool IsLowered = false;
    if (Call->isInlineAsm()) {
      IsLowered = lowerX86Assembly(B, *Call, Result);
    } else if (calleeName(*Call).starts_with("llvm.x86.")) {
      Result = Call->getType()->isVoidTy() ? nullptr : lowerX86Intrinsic(B, *Call);
      IsLowered = Result || (Call->getType()->isVoidTy() && lowerVoidIntrinsic(B, *Call));
    }
    if (IsLowered)
      replace(*Call, Result);
  }
}

} // namespace reach
