#include "legalize/X86.h"

#include "legalize/Legalize.h"
#include "support/Names.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace reach {
namespace {

/// Assembly with no instruction only hides values from the optimiser: each output is the input that is tied to it.
bool passThrough(Builder& B, CallBase& Call, Value*& Result) {
  const InlineAsm::ConstraintInfoVector Constraints = cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
  SmallVector<Value*> Operands(Constraints.size());
  unsigned NextArgument = 0;
  for (const auto& [Index, Each] : enumerate(Constraints)) {
    if (Each.hasArg())
      Operands[Index] = Call.getArgOperand(NextArgument++);
  }
  const bool HasSeveral = Call.getType()->isStructTy();
  Result = HasSeveral ? PoisonValue::get(Call.getType()) : nullptr;
  unsigned NextOutput = 0;
  for (const auto& [Index, Each] : enumerate(Constraints)) {
    if (Each.Type != InlineAsm::isOutput || Each.isIndirect)
      continue;
    int Tied = Each.MatchingInput;
    for (const InlineAsm::SubConstraintInfo& Alternative : Each.multipleAlternatives)
      Tied = std::max(Tied, Alternative.MatchingInput);
    Type* Wanted = HasSeveral ? Call.getType()->getStructElementType(NextOutput) : Call.getType();
    if (Tied < 0 || Operands[Tied]->getType() != Wanted)
      return false;
    Result = HasSeveral ? B.CreateInsertValue(Result, Operands[Tied], NextOutput++) : Operands[Tied];
  }
  return true;
}

/// Real instructions are accepted only in headers, where a library chose them for the host's sake.
bool lowerInlineAssembly(Builder& B, CallBase& Call, Value*& Result) {
  static const Regex Blank("^([[:space:]]|#[^\n]*|/\\*[^*]*\\*/)*$");
  static const Regex Hint("^[[:space:]]*(pause|rep[; ]+nop|prefetch[a-z0-9]* [^;\n]*)[;[:space:]]*$");
  static const Regex CpuId("^(xchg[^;\n]*[;[:space:]]*)?cpuid[;[:space:]]*(xchg[^;\n]*[;[:space:]]*)?$");
  static const Regex MultiplyAdd("^vfmadd231p[sd] [^,]*, [^,]*, [^,;\n]*$");
  const StringRef Text = cast<InlineAsm>(Call.getCalledOperand())->getAsmString().trim();
  if (Blank.match(Text))
    return passThrough(B, Call, Result);
  if (!Call.getFunction()->hasFnAttribute(names::HeaderAttribute))
    return false;
  if (CpuId.match(Text) && Call.getType()->isStructTy()) { // A device has no x86 feature and no x86 cache.
    Result = Constant::getNullValue(Call.getType());
    return true;
  }
  if (MultiplyAdd.match(Text) && Call.arg_size() == 3 &&
      all_of(Call.args(), [&](Value* Arg) { return Arg->getType() == Call.getType() && Arg->getType()->isFPOrFPVectorTy(); })) {
    Result = B.CreateFMA(Call.getArgOperand(0), Call.getArgOperand(1), Call.getArgOperand(2));
    return true;
  }
  return Hint.match(Text) && Call.getType()->isVoidTy();
}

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
      IsLowered = lowerInlineAssembly(B, *Call, Result);
    } else if (calleeName(*Call).starts_with("llvm.x86.")) {
      Result = Call->getType()->isVoidTy() ? nullptr : lowerX86Intrinsic(B, *Call);
      IsLowered = Result || (Call->getType()->isVoidTy() && lowerVoidIntrinsic(B, *Call));
    }
    if (IsLowered)
      replace(*Call, Result);
  }
}

} // namespace reach
