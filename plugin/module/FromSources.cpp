#include "Pipeline.h"
#include "link/Embed.h"
#include "module/Build.h"
#include "module/Foreign.h"
#include "module/HostCode.h"
#include "support/Diagnostics.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace reach {
namespace {

using Purpose = format::source_job::purpose;

class ModuleBuilder {
public:
  ModuleBuilder(const format::source_job& Job, raw_ostream& Log) : Job(Job), Log(Log) {}

  std::optional<format::module> run(function_ref<FrontendJob(const format::source_file&)> Prepare) {
    for (const format::source_file& Source : Job.sources) {
      // The last one is finished while Clang can still show its lines.
      const auto Add = [&](ParsedUnit& Unit, Problems& Found) {
        Error Failure = add(Unit, Source.path);
        if (!Failure && &Source == &Job.sources.back())
          Failure = finish(Found);
        if (Failure)
          Found.push_back({.Error = {.Text = toString(std::move(Failure))}});
      };
      if (!(isForeign(Source) ? readForeign(Source, Context, Log, Add)
                              : runFrontend(Prepare(Source), Context, Log, Add)))
        return std::nullopt;
    }
    return std::move(Result);
  }

private:
  /// Gives a function a name that survives linking.
  std::string keep(Function& F) const {
    if (F.hasLocalLinkage())
      F.setName(F.getName() + ".of." + Twine(Units));
    if (F.isDiscardableIfUnused())
      F.setLinkage(GlobalValue::WeakODRLinkage);
    return F.getName().str();
  }

  Error add(ParsedUnit& Unit, StringRef Path) {
    ++Units;
    for (const KernelSource& Each : Unit.Kernels) {
      std::string Kernel = keep(*Each.Kernel);
      if (Seen.insert(Kernel).second)
        Kernels.push_back({keep(*Each.Thunk), std::move(Kernel), Each.Signature});
    }
    for (format::host_function& Each : Unit.HostFunctions) {
      Each.signature.symbol = keep(*Unit.Code->getFunction(Each.signature.symbol));
      Each.thunk = Each.thunk.empty() ? "" : keep(*Unit.Code->getFunction(Each.thunk));
      if (Seen.insert(Each.signature.symbol).second && Job.use != Purpose::instance)
        Result.host_functions.push_back(std::move(Each));
    }
    if (!Host) {
      Host = std::move(Unit.Code);
      return Error::success();
    }
    const DiagnosticCollector Errors(Context);
    if (Linker::linkModules(*Host, std::move(Unit.Code)))
      return createStringError("cannot link '" + Path + "': " + Errors.text());
    return Error::success();
  }

  Expected<std::vector<KernelSource>> chooseKernels() {
    std::vector<KernelSource> Chosen;
    Chosen.reserve(Kernels.size() + Job.entries.size());
    for (const NamedKernel& Each : Kernels)
      Chosen.push_back({Host->getFunction(Each.Thunk), Each.Signature, Host->getFunction(Each.Kernel),
                        Job.use == Purpose::function && Each.Signature.name == format::function_body_name});
    for (const std::string& Name : Job.entries) {
      Expected<KernelSource> Entry = adoptEntry(*Host, Name);
      if (!Entry)
        return Entry.takeError();
      if (Seen.insert(Entry->Kernel->getName()).second)
        Chosen.push_back(*Entry);
    }
    if (Job.use == Purpose::instance) {
      GlobalVariable* Wanted = Host->getNamedGlobal(format::instance_name);
      const auto Found =
          find_if(Chosen, [&](const KernelSource& Each) { return Wanted && Each.Kernel == Wanted->getInitializer(); });
      if (Found == Chosen.end())
        return createStringError("that name is not of a function marked [[reach::kernel]]");
      Wanted->eraseFromParent();
      std::iter_swap(Chosen.begin(), Found);
      // The constructors of globals may still launch the others.
      Chosen.resize(isUsed(*Host, names::KernelRecord) ? Chosen.size() : 1);
    }
    return Chosen;
  }

  Error finish(Problems& Found) {
    Expected<TargetList> Targets = Job.use == Purpose::file ? parseTargets(Job.targets) : findTargets(Job.targets);
    if (!Targets)
      return Targets.takeError();
    Expected<std::vector<KernelSource>> Sources = chooseKernels();
    if (!Sources)
      return Sources.takeError();
    const std::vector<PortableKernel> Compiled =
        compileKernels(*Host, *Sources, Visibility::WholeProgram, *Targets, Found);
    if (!Found.empty())
      return Error::success();
    for (const PortableKernel& Each : Compiled)
      Result.kernels.push_back(Each.Description);

    RecordWriter Records;
    if (isUsed(*Host, names::KernelRecord))
      embedKernels(*Host, *Sources, Compiled, {.Known = Visibility::WholeProgram}, Records, Found);
    if (!Found.empty())
      return Error::success();
    return addHostCode(Result, *Host,
                       {.ExportsVariables = Job.use == Purpose::module, .LinkFlags = Job.flags, .Records = &Records});
  }

  struct NamedKernel {
    std::string Thunk;
    std::string Kernel;
    format::signature Signature;
  };

  const format::source_job& Job;
  raw_ostream& Log;
  LLVMContext Context;
  std::unique_ptr<Module> Host;
  unsigned Units = 0;
  StringSet<> Seen;
  std::vector<NamedKernel> Kernels;
  format::module Result;
};

} // namespace

std::optional<format::module> buildModule(const format::source_job& Job,
                                          function_ref<FrontendJob(const format::source_file&)> Prepare,
                                          raw_ostream& Log) {
  return ModuleBuilder(Job, Log).run(Prepare);
}

} // namespace reach
