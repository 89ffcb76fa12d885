#include "Pipeline.h"
#include "link/DeviceLink.h"
#include "module/Build.h"
#include "module/HostCode.h"

using namespace llvm;

namespace reach {
namespace {

Error build(format::kernel_job& Job, format::module& Result, Problems& Found) {
  format::kernel& Kernel = Job.kernel;
  if (Error Failure = Kernel.missing.empty() ? Error::success() : finishFromProgram(Kernel, Job.program, Found))
    return Failure;
  if (Error Failure = Kernel.awaits_functions && Found.empty() && Job.program.empty()
                          ? supplyFunctions(Kernel, Job.functions, Found)
                          : Error::success())
    return Failure;
  if (!Found.empty())
    return Error::success();
  Expected<TargetList> Targets = findTargets(Job.target);
  if (!Targets)
    return Targets.takeError();
  if (Error Failure = Kernel.awaits_functions ? Error::success() : addImages(Kernel, *Targets, Job.assumed))
    return Failure;
  Result.kernels.push_back(std::move(Kernel));
  LLVMContext Context;
  return addHostCode(Result, *createHostModule(Context));
}

} // namespace

std::optional<format::module> buildModule(format::kernel_job Job, raw_ostream& Log) {
  format::module Result;
  Problems Found;
  if (Error Failure = build(Job, Result, Found))
    Found.push_back({.Error = {.Text = toString(std::move(Failure))}});
  for (const Problem& Each : Found)
    print(Each, Log);
  return Found.empty() ? std::optional(std::move(Result)) : std::nullopt;
}

} // namespace reach
