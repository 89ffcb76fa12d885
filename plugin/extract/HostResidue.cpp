#include "extract/HostResidue.h"

#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/LanguageRuntimes.h"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Transforms/Utils/Local.h>

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace reach {
namespace {

AttributeList withPortableAttributes(LLVMContext& Context, const AttributeList& Old) {
  AttrBuilder Kept(Context);
  for (const Attribute& Each : Old.getFnAttrs()) {
    const bool IsKept =
        Each.isStringAttribute()
            ? Each.getKindAsString().starts_with("reach-")
            : is_contained({Attribute::NoReturn, Attribute::NoUnwind, Attribute::AlwaysInline, Attribute::InlineHint,
                            Attribute::Cold, Attribute::MustProgress, Attribute::NoInline},
                           Each.getKindAsEnum());
    if (IsKept)
      Kept.addAttribute(Each);
  }
  if (Old.hasFnAttr(Attribute::OptimizeNone))
    Kept.removeAttribute(Attribute::NoInline);
  AttributeList New = Old.removeFnAttributes(Context).addFnAttributes(Context, Kept);
  for (const unsigned Index : Old.indexes())
    New = New.removeAttributeAtIndex(Context, Index, Attribute::NoFPClass);
  return New;
}

/// Under -ffast-math a result would depend on the target and on specialisation, and the masks that header libraries
/// keep in floats would be poison. Only contraction within an expression stays, as without that flag.
void removeFastMath(Function& F) {
  using namespace PatternMatch;
  for (BinaryOperator* Sum : collect<BinaryOperator>(F)) {
    if (!is_contained({Instruction::FAdd, Instruction::FSub}, Sum->getOpcode()) || !Sum->hasAllowContract())
      continue;
    for (const unsigned Side : {0U, 1U}) {
      Value* X = nullptr;
      Value* Y = nullptr;
      if (!match(Sum->getOperand(Side), m_OneUse(m_FMul(m_Value(X), m_Value(Y)))))
        continue;
      Builder B(Sum);
      const auto Signed = [&](Value* Term, unsigned At) {
        return At == 1 && Sum->getOpcode() == Instruction::FSub ? B.CreateFNeg(Term) : Term;
      };
      replace(*Sum, B.CreateIntrinsic(Sum->getType(), Intrinsic::fmuladd,
                                      {Signed(X, Side), Y, Signed(Sum->getOperand(1 - Side), 1 - Side)}));
      break;
    }
  }
  for (Instruction& I : instructions(F)) {
    if (isa<FPMathOperator>(I))
      I.copyFastMathFlags(FastMathFlags());
  }
}

void copyByValueParameters(Function& F) {
  for (Argument& Parameter : F.args()) {
    Type* Copied = Parameter.getParamByValType();
    if (!Copied)
      continue;
    const MaybeAlign Alignment = Parameter.getParamAlign();
    AllocaInst* Copy = createAlloca(F, Copied, Alignment);
    Parameter.replaceAllUsesWith(Copy);
    Parameter.removeAttr(Attribute::ByVal);
    Parameter.removeAttr(Attribute::Alignment);
    Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .CreateMemCpy(Copy, Alignment, &Parameter, std::nullopt, F.getDataLayout().getTypeAllocSize(Copied));
  }
}

/// A fatal check has no way on from its handler, so its branches must go the other way.
void removeSanitizerCheck(CallBase& Handler) {
  BasicBlock* Block = Handler.getParent();
  replace(Handler, nullptr);
  if (!isa<UnreachableInst>(Block->getTerminator()))
    return;
  for (BasicBlock* Check : to_vector(predecessors(Block))) {
    if (auto* Branch = dyn_cast<BranchInst>(Check->getTerminator()); Branch && Branch->isConditional())
      Branch->setCondition(ConstantInt::getBool(Branch->getContext(), Branch->getSuccessor(0) != Block));
  }
}

void cleanIntrinsic(IntrinsicInst& Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::instrprof_increment:
  case Intrinsic::instrprof_increment_step:
  case Intrinsic::instrprof_cover:
  case Intrinsic::instrprof_value_profile:
  case Intrinsic::instrprof_mcdc_parameters:
  case Intrinsic::instrprof_mcdc_tvbitmap_update:
  case Intrinsic::var_annotation:
  case Intrinsic::fake_use:
  case Intrinsic::prefetch:
  case Intrinsic::invariant_end:
    Call.eraseFromParent();
    break;
  case Intrinsic::invariant_start:
    replace(Call, PoisonValue::get(Call.getType()));
    break;
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    replace(Call, Call.getArgOperand(0));
    break;
  case Intrinsic::get_rounding:
    replace(Call, ConstantInt::get(Call.getType(), static_cast<int>(RoundingMode::NearestTiesToEven)));
    break;
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap: {
    Builder B(&Call);
    callByName(B, "abort", B.getVoidTy());
    Call.eraseFromParent();
    break;
  }
  default:
    break;
  }
}

void describeAsPure(Function& F) {
  F.setDoesNotAccessMemory();
  F.setWillReturn();
  F.setSpeculatable();
  F.addFnAttr(Attribute::NoSync);
}

void describeBuiltin(Function& F) {
  const StringRef Name = F.getName();
  const auto Limit = [&](uint64_t First, uint64_t Last) {
    const unsigned Bits = F.getReturnType()->getIntegerBitWidth();
    F.addRangeRetAttr(ConstantRange(APInt(Bits, First), APInt(Bits, Last + 1)));
  };
  if (Name == names::CallFunction) {
    F.setConvergent();
    return;
  }
  if (Name == names::Barrier || Name == names::Shuffle || Name == names::Ballot) {
    F.setConvergent();
    F.setWillReturn();
    F.addFnAttr(Attribute::NoMerge);
    if (Name != names::Barrier)
      F.setOnlyAccessesInaccessibleMemory();
    return;
  }
  describeAsPure(F);
  if (Name == names::GlobalId || Name == names::GroupId || Name == names::LocalId)
    Limit(0, Name == names::LocalId ? abi::max_group_items - 1 : INT64_MAX - 1);
  else if (Name == names::GlobalSize || Name == names::LocalSize)
    Limit(1, Name == names::LocalSize ? abi::max_group_items : INT64_MAX);
}

} // namespace

void removeHostResidue(Function& F) {
  F.setAttributes(withPortableAttributes(F.getContext(), F.getAttributes()));
  F.setConvergent();
  // Turned into a loop, runaway recursion would hang the device instead of stopping its item.
  F.addFnAttr("disable-tail-calls", "true");
  copyByValueParameters(F);
  removeFastMath(F);
  lowerRuntimeFailures(F);

  for (CallBase* Call : collect<CallBase>(F)) {
    if (auto* Intrinsic = dyn_cast<IntrinsicInst>(Call)) {
      cleanIntrinsic(*Intrinsic);
    } else if (calleeName(*Call).starts_with("__ubsan_handle_")) {
      removeSanitizerCheck(*Call);
    } else if (calleeName(*Call) == "__asan_load_cxx_array_cookie") {
      replace(*Call, Builder(Call).CreateLoad(Call->getType(), Call->getArgOperand(0)));
    } else if (Call->getType()->isVoidTy() &&
               (calleeName(*Call).starts_with("__asan_") || calleeName(*Call).starts_with("__sanitizer_"))) {
      replace(*Call, nullptr);
    } else {
      Call->setAttributes(withPortableAttributes(F.getContext(), Call->getAttributes()));
      Call->setCallingConv(CallingConv::C);
      if (auto* Plain = dyn_cast<CallInst>(Call))
        Plain->setTailCallKind(CallInst::TCK_None);
      for (unsigned Index = 0; Index < Call->getFunctionType()->getNumParams(); ++Index) {
        if (Call->getAttributes().hasParamAttr(Index, Attribute::ByVal)) {
          Call->removeParamAttr(Index, Attribute::ByVal);
          Call->removeParamAttr(Index, Attribute::Alignment);
        }
      }
    }
  }
}

void describeDeclarations(Module& M) {
  for (Function& F : M) {
    if (!F.isDeclaration() || F.isIntrinsic())
      continue;
    F.setAttributes(withPortableAttributes(M.getContext(), F.getAttributes()));
    const StringRef Name = F.getName();
    if (isBuiltin(F)) {
      describeBuiltin(F);
    } else if (isVendorMaths(F)) {
      describeAsPure(F);
      F.addFnAttr(Attribute::NoBuiltin);
    } else {
      // Each call keeps its own line, for the error or the failure that it becomes.
      F.addFnAttr(Attribute::NoMerge);
      if (Name == names::Site || Name == names::Fail)
        F.setOnlyAccessesInaccessibleMemory();
      if (Name == names::Fail)
        F.setMemoryEffects(F.getMemoryEffects() | MemoryEffects::readOnly());
      if (!Name.starts_with(names::DevicePrefix))
        continue;
    }
    F.setDoesNotThrow();
  }
}

} // namespace reach
