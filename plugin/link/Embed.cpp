#include "link/Embed.h"

#include "link/Export.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace reach {
namespace {

std::string recordName(const Value& Kernel) { return (Kernel.getName() + names::RecordSuffix).str(); }

/// Other files find the record as they would find the kernel. One that each file has its own copy of needs no name.
void giveLinkageOf(const Function& Kernel, GlobalVariable& Record) {
  if (Kernel.isDiscardableIfUnused())
    return;
  Record.setLinkage(Kernel.getLinkage());
  Record.setVisibility(Kernel.getVisibility());
  Record.setDSOLocal(Kernel.isDSOLocal());
}

void resolveLaunches(Module& Host, Problems& Found) {
  replaceCalls(Host, names::KernelRecord, [&](Builder& B, CallBase& Call) -> Value* {
    auto* Kernel = dyn_cast<Function>(Call.getArgOperand(0)->stripPointerCastsAndAliases());
    if (Kernel && (Kernel->isDeclarationForLinker() || Kernel->hasFnAttribute(names::KernelAttribute)))
      return Host.getOrInsertGlobal(recordName(*Kernel), B.getInt8Ty());
    Problem NoKernel{
        .Error = {.Text = "'" + sourceName(Call.getArgOperand(0)->getName()) + "' is launched, but is not a kernel"},
        .Notes = {{.Text = "mark it [[reach::kernel]]"}}};
    if (const DISubprogram* Source = Kernel ? Kernel->getSubprogram() : nullptr)
      NoKernel.Error = {pathOf(*Source->getFile()), Source->getLine(), 1, NoKernel.Error.Text};
    Found.push_back(NoKernel);
    return PoisonValue::get(Call.getType());
  });
}

} // namespace

void embedKernels(Module& Host, ArrayRef<KernelSource> Kernels, ArrayRef<PortableKernel> Compiled,
                  const EmbedOptions& Options, RecordWriter& Records, Problems& Found) {
  SmallVector<Constant*> All;
  SmallVector<UnfinishedKernel> Unfinished;
  for (const auto& [Source, Each] : zip(Kernels, Compiled)) {
    GlobalVariable& Record = Records.add(Host, Each.Description, recordName(*Source.Kernel));
    giveLinkageOf(*Source.Kernel, Record);
    All.push_back(&Record);
    if (Each.IsOpen || !Each.Description.missing.empty())
      Unfinished.push_back({&Source, &Record});
    // The host's copy has the linker fetch the missing definitions from static libraries.
    if (!Each.Description.missing.empty())
      appendToCompilerUsed(Host, Source.Kernel);
  }
  resolveLaunches(Host, Found);
  if (Found.empty() && Options.Known == Visibility::OneFile)
    exportForDeviceLink(Host, Unfinished, Options.Targets);
  if (!All.empty())
    releaseOnUnload(Host, All);
  for (const KernelSource& Each : Kernels) {
    Each.Thunk->eraseFromParent();
  }
}

} // namespace reach
