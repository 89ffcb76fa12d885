#include "module/Foreign.h"

#include "legalize/LanguageRuntimes.h"
#include "module/HostCode.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// Bitcode from a newer LLVM may parse, and mean something else.
Error checkProducer(MemoryBufferRef Bitcode) {
  Expected<std::string> Producer = getBitcodeProducerString(Bitcode);
  if (!Producer)
    return Producer.takeError();
  StringRef Version = *Producer;
  if (unsigned Major = 0;
      Version.consume_front("LLVM") && !Version.consumeInteger(10, Major) && Major > LLVM_VERSION_MAJOR)
    return createStringError("it is bitcode from LLVM " + Twine(Major) + ", and Reach reads up to LLVM " +
                             Twine(LLVM_VERSION_MAJOR) + "; use an older release of that compiler");
  return Error::success();
}

/// LLVM's readers verify a module that has debug information, and end the process if it is not valid.
void leaveVerifyingToCaller() {
  [[maybe_unused]] static const bool IsSet =
      cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info")->addOccurrence(0, "", "true");
}

/// No other front end knows that all items must reach the same barrier, so its optimiser may make two of one.
Error checkBarriers(Module& Code) {
  const bool WasOptimised = any_of(Code, [](Function& F) {
    return F.getName().starts_with(names::BuiltinPrefix) &&
           (F.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local ||
            any_of(callsTo(F), [](const CallBase* Call) { return Call->isTailCall(); }));
  });
  for (const StringRef Name : {names::Barrier, names::Shuffle, names::Ballot}) {
    if (WasOptimised && isUsed(Code, Name) && !Code.getFunction(Name)->isConvergent())
      return createStringError("it has been through LLVM's optimiser, which may have copied its calls of " + Name +
                               "; emit it before LLVM's passes, since Reach runs them itself");
  }
  return Error::success();
}

/// Nothing unwinds through another language's code: what would start that stops the item.
void removeUnwinding(Function& F) {
  if (!F.hasPersonalityFn() || F.getPersonalityFn()->getName() == "__gxx_personality_v0")
    return;
  for (InvokeInst* Invoke : collect<InvokeInst>(F))
    changeToCall(Invoke);
  removeUnreachableBlocks(F);
  F.setPersonalityFn(nullptr);
}

/// Flang asks for 32 bits of these, and C's functions, which the device library has, give 64.
void widenRounding(Function& F) {
  for (IntrinsicInst* Call : collect<IntrinsicInst>(F)) {
    if (!is_contained({Intrinsic::lround, Intrinsic::lrint}, Call->getIntrinsicID()) ||
        Call->getType()->getScalarSizeInBits() >= 64)
      continue;
    Builder B(Call);
    Value* Wide =
        B.CreateIntrinsic(Call->getType()->getWithNewBitWidth(64), Call->getIntrinsicID(), {Call->getArgOperand(0)});
    replace(*Call, B.CreateTrunc(Wide, Call->getType()));
  }
}

/// Makes it link with what Clang emits, into a shared object that loads without the language's runtime.
void adopt(Module& Code, const Module& Host) {
  Code.setTargetTriple(Host.getTargetTriple());
  Code.setDataLayout(Host.getDataLayout());
  if (NamedMDNode* Flags = Code.getModuleFlagsMetadata())
    Flags->clearOperands();
  Code.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  Code.setPICLevel(PICLevel::BigPIC);
  removeFromUsedLists(Code, [](Constant*) { return true; });
  for (GlobalValue& Each : Code.global_values()) {
    if (!runtimeLanguageOf(Each.getName()).empty()) {
      if (Each.isDeclaration())
        Each.setLinkage(GlobalValue::ExternalWeakLinkage);
      else if (auto* F = dyn_cast<Function>(&Each))
        F->addFnAttr(names::SystemHeaderAttribute);
    }
    Each.setDSOLocal(Each.isImplicitDSOLocal());
  }
  for (Function* F : definitions(Code)) {
    removeUnwinding(*F);
    widenRounding(*F);
  }
}

Expected<std::unique_ptr<Module>> parse(const format::source_file& Source, LLVMContext& Context) {
  StringRef Text = Source.text;
  Text.consume_front("\xEF\xBB\xBF");
  const MemoryBufferRef Bytes(Text, Source.path);
  if (Error Failure = identify_magic(Text) == file_magic::bitcode ? checkProducer(Bytes) : Error::success())
    return Failure;
  leaveVerifyingToCaller();
  SMDiagnostic Problem;
  std::unique_ptr<Module> Code = parseIR(Bytes, Problem, Context);
  if (!Code)
    return createStringError((Problem.getLineNo() > 0 ? "line " + std::to_string(Problem.getLineNo()) + ": " : "") +
                             Problem.getMessage());
  std::string Complaint;
  bool HasBrokenDebugInfo = false;
  if (raw_string_ostream Out(Complaint); verifyModule(*Code, &Out, &HasBrokenDebugInfo))
    return createStringError("its IR is not valid: " + StringRef(Complaint).trim());
  if (HasBrokenDebugInfo || getDebugMetadataVersionFromModule(*Code) != DEBUG_METADATA_VERSION)
    StripDebugInfo(*Code);

  const std::unique_ptr<Module> Host = createHostModule(Context);
  if (!Code->getTargetTriple().empty() && Code->getTargetTriple().getArch() != Host->getTargetTriple().getArch())
    return createStringError("it is for " + Code->getTargetTriple().str() + "; compile it for the host, " +
                             Host->getTargetTriple().str());
  if (Error Failure = checkBarriers(*Code))
    return Failure;
  adopt(*Code, *Host);
  return Code;
}

std::optional<format::parameter> describe(const Argument& Parameter) {
  Type* T = Parameter.getType();
  const uint64_t Size = T->isSized() ? Parameter.getParent()->getDataLayout().getTypeAllocSize(T) : 0;
  const auto As = [&](std::string Name, format::value_kind Kind) {
    return format::parameter{
        .name = Parameter.getName().str(), .type = std::move(Name), .value = {.kind = Kind, .size = Size}};
  };
  if (T->isPointerTy() && !Parameter.hasPointeeInMemoryValueAttr())
    return As("void *", format::value_kind::pointer);
  if (T->isFloatTy() || T->isDoubleTy())
    return As(T->isFloatTy() ? "float" : "double", format::value_kind::real);
  if (T->isIntegerTy(1))
    return As("bool", format::value_kind::boolean);
  if (T->isIntegerTy() && Size <= sizeof(uint64_t))
    return As("int" + std::to_string(8 * Size) + "_t", format::value_kind::signed_integer);
  return std::nullopt;
}

} // namespace

bool isForeign(const format::source_file& Source) {
  return StringRef(Source.path).ends_with(".ll") || StringRef(Source.path).ends_with(".bc") ||
         identify_magic(Source.text) == file_magic::bitcode;
}

bool readForeign(const format::source_file& Source, LLVMContext& Context, raw_ostream& Log, UnitHandler Handle) {
  ParsedUnit Unit;
  Problems Found;
  if (Error Failure = parse(Source, Context).moveInto(Unit.Code))
    Found.push_back({.Error = {.Text = "cannot read '" + Source.path + "': " + toString(std::move(Failure))}});
  else
    Handle(Unit, Found);
  for (const Problem& Each : Found)
    print(Each, Log);
  return Found.empty();
}

Expected<KernelSource> adoptEntry(Module& Host, StringRef Name) {
  Function* Entry = Host.getFunction(Name);
  if (!Entry || Entry->isDeclaration())
    return createStringError("no source defines the entry point '" + Name +
                             "'; export it with that unmangled name, as for C");
  if (!Entry->getReturnType()->isVoidTy() || Entry->isVarArg())
    return createStringError("the entry point '" + Name + "' must return nothing, and have fixed parameters");
  Entry->addFnAttr(names::KernelAttribute);

  Builder B(Host.getContext());
  KernelSource Kernel{
      .Thunk = Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy()}, false), GlobalValue::InternalLinkage,
                                "reach.thunk." + Name, Host),
      .Signature = {.name = Name.str(), .symbol = entrySymbol(Name, Name), .alignment = sizeof(uint64_t)},
      .Kernel = Entry};
  B.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", Kernel.Thunk));
  SmallVector<Value*> Args;
  for (const Argument& Each : Entry->args()) {
    std::optional<format::parameter> Parameter = describe(Each);
    const std::string Description = "argument " + std::to_string(Each.getArgNo() + 1);
    if (!Parameter) {
      B.CreateUnreachable();
      return createStringError(Description + " of '" + Name +
                               "' is neither a scalar nor a pointer; pass it through a pointer to a buffer");
    }
    Parameter->offset = alignTo(Kernel.Signature.size, Parameter->value.size);
    Kernel.Signature.size = Parameter->offset + Parameter->value.size;
    if (Each.getType()->isPointerTy())
      Parameter->pointers.push_back({0, Description});
    Args.push_back(
        B.CreateLoad(Each.getType(), B.CreateInBoundsPtrAdd(Kernel.Thunk->getArg(0), B.getInt64(Parameter->offset))));
    Kernel.Signature.parameters.push_back(std::move(*Parameter));
  }
  Kernel.Signature.size = alignTo(Kernel.Signature.size, Kernel.Signature.alignment);
  B.CreateCall(Entry, Args)->setCallingConv(Entry->getCallingConv());
  B.CreateRetVoid();
  return Kernel;
}

} // namespace reach
