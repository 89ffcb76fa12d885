#include "Pipeline.h"

#include "extract/HostResidue.h"
#include "link/Functions.h"
#include "optimize/ArgumentWords.h"
#include "optimize/Specialise.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace reach {
namespace {

std::unique_ptr<Module> createDeviceModule(const Module& Host) {
  auto Device = std::make_unique<Module>("kernel", Host.getContext());
  Device->setTargetTriple(Host.getTargetTriple());
  Device->setDataLayout(Host.getDataLayout());
  return Device;
}

bool isDeviceFunction(const Function* F) { return F->hasFnAttribute(names::DeviceAttribute); }

void verify(const Module& M) {
  if (verifyModule(M, &errs()))
    reportFatalInternalError("Reach made invalid IR");
}

/// Everything up to the point where what is left either runs on a device or is an error.
void legaliseAndValidate(Module& M, Extractor& Source, Visibility Known, Problems& Found,
                         std::vector<std::string>& Missing, const StageObserver& Observe) {
  Observe(Stage::Extracted, M);
  runPasses(M, "function(sroa<preserve-cfg>)");
  lowerLocalMemory(M, Found);
  // Streams have handlers of their own, so they must be gone before deciding whether anything is ever caught.
  cutUnsupportedErrorPaths(M, Source, Known);
  runPasses(M, "globaldce");
  lowerExceptions(M, Source);
  // A throw that is caught now returns, so its message is no longer on an error path.
  cutMessageBuilding(M, Source);
  lowerVariadics(M);
  describeDeclarations(M);
  Observe(Stage::Legalised, M);

  // This pipeline inlines and simplifies, and leaves vectors and unrolling to the targets.
  runPasses(M, "thinlto-pre-link<O3>,globaldce");
  Observe(Stage::Optimised, M);
  validate(M, Known, Found, Missing);
}

/// Everything after that.
void finishPortable(Module& M, format::kernel& Description, Problems& Found, function_ref<void()> ImportCallees) {
  lowerRecursion(M);
  ImportCallees();
  // Sites take their lines from where they are inlined, and their strings must not go to the data block.
  runPasses(M, "always-inline,function(sroa)");
  numberFailureSites(M, Description);
  runPasses(M, "globaldce");
  lowerGlobals(M, Description, Found);
  numberFailureSites(M, Description);
  addItemFrame(M, Description);
  ImportCallees();
  lowerFailures(M);
  lowerBuiltins(M, Description);
  lowerItemVariables(M);
  describeDeclarations(M);
  runPasses(M, "function(lower-expect),cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce");
  checkPrivateMemory(entryOf(M), Found);
  findArgumentWords(entryOf(M), Description);
  finishLineTables(M);
  verify(M);
  Description.portable_ir = toBitcode(M);
}

} // namespace

std::optional<PortableKernel> makePortable(Program& Source, const KernelSource& Kernel, Visibility Known,
                                           Problems& Found, const StageObserver& Observer) {
  const StageObserver Observe = Observer ? Observer : [](Stage, const Module&) {};
  const std::unique_ptr<Module> Device = createDeviceModule(*Kernel.Thunk->getParent());
  Module& M = *Device;
  PortableKernel Result{.Description = {.signature = Kernel.Signature}};
  format::kernel& Description = Result.Description;
  Problems Own;
  const auto Finish = [&] {
    for (Problem& Each : Own) {
      if (none_of(Found, [&](const Problem& Old) { return Old.Error == Each.Error; }))
        Found.push_back(std::move(Each));
    }
    return Own.empty() ? std::optional(std::move(Result)) : std::nullopt;
  };

  Extractor Extract(Source, M);
  Extract.addKernel(Kernel);
  legaliseAndValidate(M, Extract, Known, Own, Description.missing, Observe);
  Description.awaits_functions = Description.missing.empty() && (Kernel.IsFunction || isUsed(M, names::CallFunction));
  if (!Own.empty() || !Description.missing.empty() || Description.awaits_functions) {
    if (Description.awaits_functions)
      Description.portable_ir = toBitcode(M);
    format::kernel Trial;
    lowerGlobals(M, Trial, Own); // For its errors, since all are reported in one run, and for its symbols.
    if (Description.awaits_functions)
      Description.symbols = Trial.symbols;
    return Finish();
  }
  finishPortable(M, Description, Own, [&] { Extract.importCallees(); });
  Observe(Stage::Portable, M);
  Result.IsOpen = any_of(Description.failure_sites,
                         [](const auto& Site) { return Site.kind == format::failure_kind::unknown_callee; });
  return Finish();
}

Error supplyFunctions(format::kernel& Kernel, ArrayRef<format::supplied_function> Functions, Problems& Found) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = parseBitcodeFile({Kernel.portable_ir, "kernel"}, Context);
  if (!M)
    return M.takeError();
  if (Error Failure = linkFunctions(**M, Functions))
    return Failure;
  Kernel = {.signature = Kernel.signature};
  finishPortable(**M, Kernel, Found, [&] { importFromDeviceLibrary(**M); });
  return Error::success();
}

void checkDeviceFunctions(Program& Source, Module& Host, Problems& Found) {
  for (Function* F : filter_to_vector(definitions(Host), isDeviceFunction)) {
    const std::unique_ptr<Module> Device = createDeviceModule(Host);
    Extractor Extract(Source, *Device);
    Function& Clone = Extract.importer().callee(*F);
    Extract.importCallees();
    Clone.setLinkage(Function::ExternalLinkage);
    format::kernel Unused;
    legaliseAndValidate(*Device, Extract, Visibility::OneFile, Found, Unused.missing, [](Stage, const Module&) {});
    lowerGlobals(*Device, Unused, Found);
  }
}

Expected<std::unique_ptr<Module>> lowerKernel(const format::kernel& Kernel, Target& For, LLVMContext& Context,
                                              format::image& Image, const format::assumptions& Assumed) {
  Expected<std::unique_ptr<Module>> M = parseBitcodeFile({Kernel.portable_ir, "kernel"}, Context);
  if (!M)
    return M;
  Image.kind = For.kind();
  Image.target = For.name();
  specialise(**M, Kernel, Assumed);
  if (Error Failure = For.lower(**M, Kernel, Assumed, Image))
    return Failure;
  verify(**M);
  return M;
}

Error addImages(format::kernel& Kernel, const TargetList& Targets, const format::assumptions& Assumed) {
  for (const std::unique_ptr<Target>& Each : Targets) {
    LLVMContext Context;
    format::image Image;
    Expected<std::unique_ptr<Module>> M = lowerKernel(Kernel, *Each, Context, Image, Assumed);
    if (!M)
      return M.takeError();
    if (Each->kind() == format::image_kind::host) {
      Image.entry = Kernel.symbols.size();
      Kernel.symbols.push_back(entryOf(**M).getName().str());
      Image.code = toBitcode(**M);
    } else if (Error Failure = Each->emit(**M, Target::Form::Binary).moveInto(Image.code)) {
      return Failure;
    }
    Kernel.images.push_back(std::move(Image));
  }
  return Error::success();
}

std::optional<PortableKernel> compileKernel(Program& Source, const KernelSource& Kernel, Visibility Known,
                                            const TargetList& Targets, Problems& Found) {
  std::optional<PortableKernel> Result = makePortable(Source, Kernel, Known, Found);
  if (!Result || !Result->Description.missing.empty() || Result->Description.awaits_functions || !Found.empty())
    return Result;
  if (Error Failure = addImages(Result->Description, Targets)) {
    Found.push_back(
        {.Error = {.Text = "cannot compile kernel '" + Kernel.Signature.name + "': " + toString(std::move(Failure))}});
    return std::nullopt;
  }
  std::vector<Message> Remarks;
  for (const std::unique_ptr<Target>& Each : Targets) {
    for (Message& Remark : Each->takeRemarks()) {
      if (!is_contained(Remarks, Remark))
        remark(*Kernel.Thunk, Remarks.emplace_back(std::move(Remark)));
    }
  }
  return Result;
}

std::vector<PortableKernel> compileKernels(Module& Host, ArrayRef<KernelSource> Kernels, Visibility Known,
                                           const TargetList& Targets, Problems& Found) {
  std::vector<PortableKernel> Compiled;
  if (Kernels.empty() && none_of(definitions(Host), isDeviceFunction))
    return Compiled;
  Program Source(Host.getContext(), {&Host});
  for (const KernelSource& Each : Kernels) {
    if (std::optional<PortableKernel> Kernel = compileKernel(Source, Each, Known, Targets, Found))
      Compiled.push_back(std::move(*Kernel));
  }
  checkDeviceFunctions(Source, Host, Found);
  if (!Found.empty())
    Compiled.clear();
  return Compiled;
}

} // namespace reach
