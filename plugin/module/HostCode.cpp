#include "module/HostCode.h"

#include "extract/Program.h"
#include "support/IR.h"
#include "support/Installation.h"
#include "support/Lld.h"
#include "support/Passes.h"
#include "targets/Target.h"
#include "clang/Frontend.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>

using namespace llvm;

namespace reach {
namespace {

/// Leaves the constructors to the loader, which can catch their exceptions, and can skip them in an instance.
void collectConstructors(Module& Host) {
  GlobalVariable* List = Host.getNamedGlobal("llvm.global_ctors");
  if (!List)
    return;
  std::multimap<uint64_t, Value*> ByPriority;
  for (const Use& Each : List->getInitializer()->operands())
    ByPriority.emplace(cast<ConstantInt>(cast<User>(Each)->getOperand(0))->getZExtValue(),
                       cast<User>(Each)->getOperand(1));
  FunctionType* Type = FunctionType::get(Type::getVoidTy(Host.getContext()), false);
  Function* All = Function::Create(Type, GlobalValue::InternalLinkage, format::initialiser_name, Host);
  Builder B(BasicBlock::Create(Host.getContext(), "", All));
  for (const auto& [Priority, Constructor] : ByPriority)
    B.CreateCall(Type, Constructor);
  B.CreateRetVoid();
  List->eraseFromParent();
}

SetVector<StringRef> symbolsToExport(const format::module& Result, Module& Host, bool HasAllVariables) {
  SetVector<StringRef> Names;
  for (const format::kernel& Each : Result.kernels)
    Names.insert_range(Each.symbols);
  for (const format::host_function& Each : Result.host_functions)
    Names.insert_range(std::array<StringRef, 2>{Each.signature.symbol, Each.thunk});
  Names.insert(format::initialiser_name);
  for (const GlobalVariable& Each : Host.globals()) {
    if (HasAllVariables && Each.hasInitializer() && !Each.isThreadLocal() && !Each.hasAppendingLinkage() &&
        (!Each.isConstant() || isVtable(Each)))
      Names.insert(Each.getName());
  }
  Names.remove_if([&](StringRef Name) { return !Host.getNamedValue(Name); });
  return Names;
}

std::vector<std::string> featuresOf(Module& Host) {
  SetVector<StringRef> Features;
  for (const Function* F : definitions(Host)) {
    for (StringRef Each : split(F->getFnAttribute("target-features").getValueAsString(), ',')) {
      if (Each.consume_front("+"))
        Features.insert(Each);
    }
  }
  return {Features.begin(), Features.end()};
}

/// Moves each host image's code to `Host`, which has declared its entry.
Error takeHostImages(format::module& Result, Module& Host) {
  for (format::kernel& Kernel : Result.kernels) {
    for (format::image& Image : Kernel.images) {
      if (Image.kind != format::image_kind::host)
        continue;
      Expected<std::unique_ptr<Module>> Code = parseBitcodeFile({Image.code, "kernel"}, Host.getContext());
      if (!Code)
        return Code.takeError();
      (*Code)->setTargetTriple(Host.getTargetTriple());
      if (Linker::linkModules(Host, std::move(*Code)))
        return createStringError("cannot link the host code of kernel '" + Kernel.signature.name + "'");
      Host.getFunction(Kernel.symbols[Image.entry])->setLinkage(GlobalValue::InternalLinkage);
      Image.code.clear();
    }
  }
  return Error::success();
}

bool needsLibraries(StringRef Object) {
  const std::unique_ptr<object::ObjectFile> File =
      cantFail(object::ObjectFile::createObjectFile({Object, "host code"}));
  return any_of(File->symbols(), [](const object::SymbolRef& Each) {
    return (cantFail(Each.getFlags()) & object::SymbolRef::SF_Undefined) != 0;
  });
}

Expected<std::string> link(StringRef Object, ArrayRef<std::string> Flags) {
  // Reading the system's libraries takes far longer than the link itself.
  if (!needsLibraries(Object))
    return linkSharedObject(Object);
  return linkSharedObject(Object, [&](const char* Input, const char* Output) {
    std::vector<std::string> Arguments{"-shared", "-Wl,--as-needed,--strip-debug", Input, "-o", Output};
    append_range(Arguments, Flags);
    Arguments.push_back(installedPath("lib/libreach.so"));
    return linkerArguments(Arguments);
  });
}

} // namespace

std::unique_ptr<Module> createHostModule(LLVMContext& Context) {
  const std::unique_ptr<Target> Baseline = createHostTarget("x86-64");
  auto Host = std::make_unique<Module>("reach", Context);
  Host->setTargetTriple(Baseline->machine().getTargetTriple());
  Host->setDataLayout(Baseline->machine().createDataLayout());
  Host->setPICLevel(PICLevel::BigPIC);
  return Host;
}

Error addHostCode(format::module& Result, Module& Host, const HostCodeOptions& Options) {
  Builder B(Host.getContext());
  Result.host_triple = Host.getTargetTriple().str();
  collectConstructors(Host);
  for (const format::kernel& Kernel : Result.kernels) {
    for (const format::image& Image : Kernel.images) {
      if (Image.kind == format::image_kind::host)
        Host.getOrInsertFunction(Kernel.symbols[Image.entry], B.getVoidTy());
    }
  }
  const SetVector<StringRef> Names = symbolsToExport(Result, Host, Options.ExportsVariables);
  Result.symbols.assign(Names.begin(), Names.end());
  if (Names.empty())
    return Error::success();
  const auto Addresses = map_to_vector(Names, [&](StringRef Name) -> Constant* { return Host.getNamedValue(Name); });
  auto* Type = ArrayType::get(B.getPtrTy(), Addresses.size());
  const auto* Table = new GlobalVariable(Host, Type, /*isConstant=*/true, GlobalValue::ExternalLinkage,
                                         ConstantArray::get(Type, Addresses), format::symbol_table_name);

  // With nothing else exported, no two modules can share a symbol by accident.
  removeFromUsedLists(Host, [](Constant* Each) { return isa<Function>(Each); });
  internalizeModule(Host, [&](const GlobalValue& Each) { return &Each == Table; });
  runPasses(Host, "globaldce");
  const std::unique_ptr<Target> Baseline = createHostTarget("x86-64");
  Result.host_features = featuresOf(Host);
  if (!definitions(Host).empty()) {
    removeTypeTests(Host);
    runPasses(Host, "default<O2>", &Baseline->machine(), CodeKind::Host);
  }
  if (Error Failure = takeHostImages(Result, Host))
    return Failure;
  if (Options.Records)
    Options.Records->linkHostCode(Host);

  Expected<std::string> Object = Baseline->emit(Host, Target::Form::Binary);
  return Object ? link(*Object, Options.LinkFlags).moveInto(Result.host_code) : Object.takeError();
}

} // namespace reach
