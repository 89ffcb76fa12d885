// What `clang++ -fplugin` runs. Its arguments are given as -fplugin-arg-reach-<argument>.
#include "link/Embed.h"
#include "support/IR.h"
#include "clang/Diagnostics.h"
#include "clang/Unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/Passes/PassBuilder.h>

#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

using namespace llvm;

namespace reach {
namespace {

/// Another clang would load the plugin beside its own libraries, and then crash or ignore it. So this runs first, and
/// calls nothing of LLVM's. Other programs load the plugin for the JIT, and may hold any clang, as OpenCL drivers do.
[[gnu::constructor(101)]] void refuseOtherClang() {
  const auto Describe =
      reinterpret_cast<std::string (*)()>(dlsym(RTLD_DEFAULT, "_ZN5clang19getClangFullVersionB5cxx11Ev"));
  if (!Describe || !std::string_view(program_invocation_short_name).starts_with("clang"))
    return;
  if (const std::string Version = Describe();
      Version.find("version " CLANG_VERSION_MAJOR_STRING ".") == std::string::npos) {
    std::fprintf(stderr,
                 "error: the Reach plugin needs clang " CLANG_VERSION_MAJOR_STRING ", but this is %s; use reach++\n",
                 Version.c_str());
    std::_Exit(1);
  }
}

class CallbackPass : public PassInfoMixin<CallbackPass> {
public:
  explicit CallbackPass(std::function<void(Module&)> Body) : Body(std::move(Body)) {}
  PreservedAnalyses run(Module& M, ModuleAnalysisManager& /*Analyses*/) {
    Body(M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

private:
  std::function<void(Module&)> Body;
};

/// Lives until the host's pipeline has run.
struct Compilation {
  Compilation(clang::CompilerInstance& Compiler, EmbedOptions Options)
      : Diagnostics(Compiler.getDiagnostics()), Source(Compiler), Options(std::move(Options)) {}

  /// Before sanitizers and the host's optimisations have touched anything.
  void atStart(Module& M) {
    Problems Found;
    const std::vector<KernelSource> Kernels = Source.annotate(M);
    embedKernels(M, Kernels, compileKernels(M, Kernels, Options.Known, cantFail(parseTargets(Options.Targets)), Found),
                 Options, Records, Found);
    diagnose(Diagnostics, Found);
    Source.restore(M);
  }

  clang::DiagnosticsEngine& Diagnostics;
  Unit Source;
  EmbedOptions Options;
  RecordWriter Records;
};

class Plugin final : public clang::PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& Compiler, const std::vector<std::string>& Arguments) override {
    const auto Refuse = [&](const Twine& Why) {
      error(Compiler.getDiagnostics(), {}, Why);
      return false;
    };
    for (StringRef Each : Arguments) {
      if (Each == "disable")
        return false;
      if (Each == "whole-program")
        Options.Known = Visibility::WholeProgram;
      else if (Each.consume_front("targets="))
        Options.Targets = Each;
      else
        return Refuse("unknown argument '" + Each + "' for the Reach plugin: use targets=LIST or whole-program");
    }
    if (Error Failure = parseTargets(Options.Targets).takeError())
      return Refuse(toString(std::move(Failure)));
    if (Compiler.getCodeGenOpts().DisableLLVMPasses)
      return Refuse("Reach cannot compile kernels with -save-temps or without LLVM's passes; 'reach translate --stage' "
                    "shows its steps");
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& Compiler,
                                                        StringRef /*File*/) override {
    const auto State = std::make_shared<Compilation>(Compiler, Options);
    Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([State](PassBuilder& Builder) {
      Builder.registerPipelineStartEPCallback([&Own = *State](ModulePassManager& Passes, OptimizationLevel) {
        Passes.addPass(CallbackPass([&](Module& M) { Own.atStart(M); }));
      });
      Builder.registerOptimizerLastEPCallback(
          [&Own = *State](ModulePassManager& Passes, OptimizationLevel, ThinOrFullLTOPhase) {
            Passes.addPass(CallbackPass([&](Module& M) { Own.Records.linkHostCode(M); }));
          });
    });
    return State->Source.createConsumer();
  }

private:
  EmbedOptions Options;
};

const clang::FrontendPluginRegistry::Add<Plugin> Registration("reach", "Compiles kernels and embeds their images");

} // namespace
} // namespace reach
