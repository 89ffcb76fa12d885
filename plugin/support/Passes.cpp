#include "support/Passes.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace reach {

namespace {

template <class Unit>
void run(Unit& Code, Module& M, StringRef Pipeline, TargetMachine* Machine, CodeKind Kind) {
  // A call costs far more on a GPU than on a CPU, and on the host it stops items from becoming vector lanes.
  constexpr int InlineThreshold = 1000;
  PipelineTuningOptions Tuning;
  if (Kind == CodeKind::Kernel)
    Tuning.InlinerThreshold = InlineThreshold;
  Tuning.SLPVectorization = true;
  Tuning.CallGraphProfile = false;

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  if (Kind == CodeKind::Kernel)
    Library.disableAllFunctions();
  Functions.registerPass([&] { return TargetLibraryAnalysis(Library); });

  PassBuilder Passes(Machine, Tuning);
  Passes.registerModuleAnalyses(Modules);
  Passes.registerCGSCCAnalyses(Components);
  Passes.registerFunctionAnalyses(Functions);
  Passes.registerLoopAnalyses(Loops);
  Passes.crossRegisterProxies(Loops, Functions, Components, Modules);

  if (static const bool IsVerifying = std::getenv("REACH_VERIFY") != nullptr; IsVerifying && verifyModule(M, &errs()))
    reportFatalInternalError("Reach made invalid IR before '" + Pipeline + "'");

  PassManager<Unit> Manager;
  if (Error Failure = Passes.parsePassPipeline(Manager, Pipeline))
    reportFatalInternalError(std::move(Failure));
  Manager.run(Code, std::get<AnalysisManager<Unit>&>(std::tie(Functions, Modules)));
}

} // namespace

void runPasses(Module& M, StringRef Pipeline, TargetMachine* Machine, CodeKind Kind) {
  run(M, M, Pipeline, Machine, Kind);
}

void runPasses(Function& F, StringRef Pipeline, TargetMachine* Machine) {
  run(F, *F.getParent(), Pipeline, Machine, CodeKind::Kernel);
}

} // namespace reach
