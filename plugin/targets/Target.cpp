#include "targets/Target.h"

#include "support/Diagnostics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral DefaultTargets = "host,ptx,spirv";

const llvm::Target& backendFor(const Triple& For) {
  static std::once_flag Initialised;
  std::call_once(Initialised, [] {
#define REACH_INITIALISE(Backend)                                                                                      \
  LLVMInitialize##Backend##TargetInfo();                                                                               \
  LLVMInitialize##Backend##Target();                                                                                   \
  LLVMInitialize##Backend##TargetMC();                                                                                 \
  LLVMInitialize##Backend##AsmPrinter();
    REACH_INITIALISE(X86)
    REACH_INITIALISE(NVPTX)
    REACH_INITIALISE(AMDGPU)
    REACH_INITIALISE(SPIRV)
    LLVMInitializeX86AsmParser();
  });
  std::string Problem;
  const llvm::Target* Found = TargetRegistry::lookupTarget(For, Problem);
  if (!Found)
    reportFatalUsageError(StringRef(Problem));
  return *Found;
}

/// Setting one up takes as long as compiling a small kernel with it.
StringMap<std::unique_ptr<TargetMachine>>& spareMachines() {
  static auto& Spare = *new StringMap<std::unique_ptr<TargetMachine>>;
  return Spare;
}
std::mutex SpareGuard;

} // namespace

Target::Target(format::image_kind Kind, StringRef Name, StringRef Triple, StringRef Cpu, StringRef Features)
    : Kind(Kind), Name(Name), Triple(Triple), Cpu(Cpu), Features(Features) {}

Target::~Target() {
  const std::scoped_lock Lock(SpareGuard);
  if (Machine && !spareMachines()[Name])
    spareMachines()[Name] = std::move(Machine);
}

TargetMachine& Target::machine() {
  if (const std::scoped_lock Lock(SpareGuard); !Machine)
    Machine = std::move(spareMachines()[Name]);
  if (!Machine) {
    TargetOptions Options;
    Options.AllowFPOpFusion = FPOpFusion::Strict;
    Options.UseInitArray = true;
    Machine.reset(backendFor(Triple).createTargetMachine(Triple, Cpu, Features, Options, Reloc::PIC_, std::nullopt,
                                                         backendLevel()));
  }
  return *Machine;
}

Expected<std::string> Target::runBackend(Module& M, Form As, function_ref<void(MachineModuleInfo&)> Prepare) {
  SmallString<0> Code;
  raw_svector_ostream Out(Code);
  const DiagnosticCollector Errors(M.getContext());
  {
    legacy::PassManager Passes;
    auto* Functions = new MachineModuleInfoWrapperPass(&machine()); // The pass manager takes it.
    machine().addPassesToEmitFile(Passes, Out, nullptr,
                                  As == Form::Text ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile,
                                  /*DisableVerify=*/true, Functions);
    if (Prepare)
      Prepare(Functions->getMMI());
    Passes.run(M);
  }
  if (!Errors.text().empty())
    return createStringError(Name + ": " + Errors.text());
  return std::string(Code);
}

bool isKnownCpu(StringRef Name, StringRef Cpu) {
  const Triple For(Name);
  return std::unique_ptr<MCSubtargetInfo>(backendFor(For).createMCSubtargetInfo(For, "", ""))->isCPUStringValid(Cpu);
}

Expected<TargetList> findTargets(StringRef Name) {
  const StringRef Architectures = StringSwitch<StringRef>(Name)
                                      .Case("host", "x86-64-v4,x86-64-v3")
                                      .Case("ptx", "sm_70")
                                      .Case("amdgcn", "gfx90a,gfx942,gfx1100")
                                      .Default(Name);
  TargetList Found;
  for (const StringRef Architecture : split(Architectures, ',')) {
    for (const auto Create : {createHostTarget, createNvptxTarget, createAmdgcnTarget, createSpirvTarget}) {
      if (std::unique_ptr<Target> Made = Create(Architecture))
        Found.push_back(std::move(Made));
    }
  }
  if (Found.empty())
    return createStringError("unknown target '" + Name +
                             "': use host, ptx, spirv, amdgcn, or an architecture such as x86-64, sm_90 or gfx942");
  return Found;
}

Expected<TargetList> parseTargets(StringRef List) {
  SmallVector<StringRef> Names;
  List.split(Names, ',', -1, /*KeepEmpty=*/false);
  if (none_of(split(DefaultTargets, ','), [&](StringRef Default) { return is_contained(Names, Default); }))
    append_range(Names, split(DefaultTargets, ','));
  TargetList All;
  for (const StringRef Name : Names) {
    Expected<TargetList> Named = findTargets(Name.trim());
    if (!Named)
      return Named;
    for (std::unique_ptr<Target>& Each : *Named) {
      if (none_of(All, [&](const auto& Known) { return Known->name() == Each->name(); }))
        All.push_back(std::move(Each));
    }
  }
  return All;
}

} // namespace reach
