// The inline assembly that header libraries use to steer the host's compiler or to pick one instruction.
#include "legalize/X86.h"
#include "support/Names.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace reach {
namespace {

/// What $0, $1 and so on hold on entry. That of an output is the input that is tied to it, or null.
struct Operands {
  explicit Operands(CallBase& Call) {
    const InlineAsm::ConstraintInfoVector Constraints = cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints();
    unsigned NextArgument = 0;
    for (const InlineAsm::ConstraintInfo& Each : Constraints)
      Values.push_back(Each.hasArg() ? Call.getArgOperand(NextArgument++) : nullptr);
    for (const auto& [Index, Each] : enumerate(Constraints)) {
      if (Each.Type != InlineAsm::isOutput || Each.isIndirect)
        continue;
      int Tied = Each.MatchingInput;
      for (const InlineAsm::SubConstraintInfo& Alternative : Each.multipleAlternatives)
        Tied = std::max(Tied, Alternative.MatchingInput);
      Values[Index] = Tied >= 0 ? Values[Tied] : nullptr;
      Outputs.push_back(Values[Index]);
    }
  }

  SmallVector<Value*> Values;
  SmallVector<Value*> Outputs;
};

/// Assembly with no instruction only hides values from the optimiser.
bool passThrough(Builder& B, CallBase& Call, Value*& Result) {
  const bool HasSeveral = Call.getType()->isStructTy();
  Result = HasSeveral ? PoisonValue::get(Call.getType()) : nullptr;
  const Operands Given(Call);
  for (const auto [Index, Each] : enumerate(Given.Outputs)) {
    if (!Each || Each->getType() != (HasSeveral ? Call.getType()->getStructElementType(Index) : Call.getType()))
      return false;
    Result = HasSeveral ? B.CreateInsertValue(Result, Each, Index) : Each;
  }
  return true;
}

/// One packed minimum, maximum or fused multiply-add on registers. AT&T's syntax lists the operands last first.
Value* lowerPackedInstruction(Builder& B, CallBase& Call, StringRef Text) {
  static const Regex Form(R"(^v?(min|max|fmadd231)p[sd] +\$([0-9]), *\$([0-9])(, *\$0)?$)");
  SmallVector<StringRef, 5> Parts;
  if (!Form.match(Text, &Parts) || !Call.getType()->isFPOrFPVectorTy() || (Parts[4].empty() && Parts[3] != "0"))
    return nullptr;
  const Operands Given(Call);
  const auto At = [&](StringRef Number) -> Value* {
    const unsigned Index = Number.front() - '0';
    Value* Found = Index < Given.Values.size() ? Given.Values[Index] : nullptr;
    return Found && Found->getType() == Call.getType() ? Found : nullptr;
  };
  Value* First = At(Parts[3]);
  Value* Second = At(Parts[2]);
  if (!First || !Second)
    return nullptr;
  if (Parts[1] == "fmadd231")
    return At("0") ? B.CreateFMA(First, Second, At("0")) : nullptr;
  return B.CreateSelect(B.CreateFCmp(Parts[1] == "min" ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, First, Second), First,
                        Second);
}

} // namespace

bool lowerX86Assembly(Builder& B, CallBase& Call, Value*& Result) {
  static const Regex Blank("^([[:space:]]|#[^\n]*|/\\*[^*]*\\*/)*$");
  static const Regex Hint("^[[:space:]]*(pause|rep[; ]+nop|prefetch[a-z0-9]* [^;\n]*)[;[:space:]]*$");
  static const Regex CpuId("^(xchg[^;\n]*[;[:space:]]*)?cpuid[;[:space:]]*(xchg[^;\n]*[;[:space:]]*)?$");
  const StringRef Text = cast<InlineAsm>(Call.getCalledOperand())->getAsmString().trim();
  if (Blank.match(Text))
    return passThrough(B, Call, Result);
  // Real instructions are accepted only in headers, where a library chose them for the host's sake.
  if (!Call.getFunction()->hasFnAttribute(names::HeaderAttribute))
    return false;
  // A device has no x86 feature and no x86 cache.
  Result = CpuId.match(Text) && Call.getType()->isStructTy() ? Constant::getNullValue(Call.getType())
                                                             : lowerPackedInstruction(B, Call, Text);
  return Result || (Hint.match(Text) && Call.getType()->isVoidTy());
}

} // namespace reach
