#include "legalize/Throws.h"

#include "extract/Extractor.h"
#include "extract/TypeInfo.h"
#include "support/IR.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace reach {
namespace {

/// The instructions that build the exception, along the first path from its allocation.
SmallVector<Instruction*> operandOf(CallBase& Throw) {
  SmallVector<Instruction*> Steps;
  SmallPtrSet<BasicBlock*, 8> Seen;
  for (auto* I = dyn_cast<Instruction>(Throw.getArgOperand(0)); I && I != &Throw;) {
    Steps.push_back(I);
    if (!I->isTerminator())
      I = I->getNextNode();
    else
      I = I->getNumSuccessors() != 0 && Seen.insert(I->getSuccessor(0)).second ? &I->getSuccessor(0)->front() : nullptr;
  }
  return Steps;
}

Value* messageOf(CallBase& Throw) {
  const SmallVector<Instruction*> Steps = operandOf(Throw);
  // A function that returns a string, such as operator+, means that the literal is only part of the message.
  const bool IsBuilt =
      any_of(Steps, [](Instruction* I) { return isa<CallBase>(I) && cast<CallBase>(I)->hasStructRetAttr(); });
  for (Instruction* I : Steps) {
    for (Value* Operand : I->operand_values()) {
      if (StringRef Text; isa<Constant>(Operand) && Operand->getType()->isPointerTy() &&
                          getConstantStringInfo(Operand, Text) && !Text.empty())
        return IsBuilt ? createString(*Throw.getModule(), (Text + "...").str()) : Operand;
    }
    if (calleeName(*I).ends_with("EPKc") && I->getOperand(0) == Throw.getArgOperand(0) &&
        isa<Argument>(I->getOperand(1)))
      return I->getOperand(1);
  }
  return nullptr;
}

} // namespace

GlobalValue* thrownType(CallBase& Throw, Extractor& Source) {
  return Source.importer().sourceOf(Throw.getArgOperand(1));
}

Ending describeThrow(CallBase& Throw, Extractor& Source) {
  const GlobalValue* Type = thrownType(Throw, Source);
  const std::string Name = Type ? typeName(*Type) : "";
  return {Name == "std::bad_alloc" ? format::failure_kind::heap_exhausted : format::failure_kind::exception,
          createString(*Throw.getModule(), Name), messageOf(Throw), Throw.getDebugLoc()};
}

} // namespace reach
