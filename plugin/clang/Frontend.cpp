#include "clang/Frontend.h"

#include "support/Installation.h"
#include "clang/Diagnostics.h"
#include "clang/Unit.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Sema/Sema.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

using namespace clang;

namespace reach {
namespace {

class Action final : public EmitLLVMOnlyAction {
public:
  Action(CompilerInstance& Compiler, llvm::LLVMContext& Context, UnitHandler Handle)
      : EmitLLVMOnlyAction(&Context), Source(Compiler), Handle(Handle) {
    Source.exportHostFunctions();
  }

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& Compiler, StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(Source.createConsumer());
    Both.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Compiler, File));
    return Both.back() ? std::make_unique<MultiplexConsumer>(std::move(Both)) : nullptr;
  }

  void ExecuteAction() override {
    EmitLLVMOnlyAction::ExecuteAction();
    DiagnosticsEngine& Diagnostics = getCompilerInstance().getDiagnostics();
    if (Diagnostics.hasErrorOccurred())
      return;
    ParsedUnit Parsed{.Code = std::unique_ptr<llvm::Module>(getCodeGenerator()->ReleaseModule())};
    Parsed.Kernels = Source.annotate(*Parsed.Code);
    Parsed.HostFunctions = Source.hostFunctions();
    Problems Found;
    Handle(Parsed, Found);
    diagnose(Diagnostics, Found);
  }

  Unit Source;
  UnitHandler Handle;
};

/// Clang would load every delegating constructor in the header, and all that those use, to check them again in each
/// file.
class PrecompileAction final : public GeneratePCHAction {
  struct Forgetter final : SemaConsumer {
    Sema* Checker = nullptr;

    void InitializeSema(Sema& S) override { Checker = &S; }
    void HandleTranslationUnit(ASTContext& /*Context*/) override {
      auto& Constructors = Checker->DelegatingCtorDecls;
      Constructors.erase(Constructors.begin(nullptr, /*LocalOnly=*/true), Constructors.end());
    }
  };

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& Compiler, StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(std::make_unique<Forgetter>());
    Both.push_back(GeneratePCHAction::CreateASTConsumer(Compiler, File));
    return Both.back() ? std::make_unique<MultiplexConsumer>(std::move(Both)) : nullptr;
  }
};

std::vector<const char*> commandOf(std::initializer_list<const char*> Start, ArrayRef<std::string> Arguments) {
  std::vector<const char*> Command(Start);
  for (const std::string& Each : Arguments)
    Command.push_back(Each.c_str());
  return Command;
}

std::shared_ptr<CompilerInvocation> runDriver(const FrontendJob& Job, raw_ostream& Log) {
  // Finding the system's headers takes as long as compiling a small kernel, and most jobs have the last one's
  // arguments.
  static std::mutex Guard;
  static auto& Last = *new std::pair<std::vector<std::string>, std::shared_ptr<CompilerInvocation>>;
  const std::scoped_lock Lock(Guard);
  if (!Last.second || Last.first != Job.Arguments) {
    DiagnosticOptions Options;
    TextDiagnosticPrinter Printer(Log, Options);
    const auto Diagnostics =
        CompilerInstance::createDiagnostics(*Job.Files, Options, &Printer, /*ShouldOwnClient=*/false);
    Last = {Job.Arguments,
            createInvocation(commandOf({ClangPath, "-O2", "-fPIC", "-Wno-unused-command-line-argument"}, Job.Arguments),
                             {.Diags = Diagnostics})};
    if (Diagnostics->hasErrorOccurred())
      Last.second = nullptr;
  }
  return Last.second ? std::make_shared<CompilerInvocation>(*Last.second) : nullptr;
}

bool withCompiler(const FrontendJob& Job, raw_ostream& Log, llvm::function_ref<bool(CompilerInstance&)> Run) {
  const std::shared_ptr<CompilerInvocation> Invocation = runDriver(Job, Log);
  if (!Invocation)
    return false;
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getFrontendOpts().PluginArgs["reach"] = {"disable"};
  CodeGenOptions& Options = Invocation->getCodeGenOpts();
  Options.DisableFree = false;
  Options.DisableLLVMPasses = true;
  Options.ClearASTBeforeBackend = false;

  TextDiagnosticPrinter Printer(Log, Invocation->getDiagnosticOpts());
  CompilerInstance Compiler(Invocation);
  Compiler.createVirtualFileSystem(Job.Files, &Printer);
  Compiler.createDiagnostics(&Printer, /*ShouldOwnClient=*/false);
  Compiler.setVerboseOutputStream(Log);
  return Run(Compiler);
}

} // namespace

bool runFrontend(const FrontendJob& Job, llvm::LLVMContext& Context, raw_ostream& Log, UnitHandler Handle) {
  return withCompiler(Job, Log, [&](CompilerInstance& Compiler) {
    Action Run(Compiler, Context, Handle);
    return Compiler.ExecuteAction(Run);
  });
}

bool precompile(const FrontendJob& Job, StringRef Output, raw_ostream& Log) {
  return withCompiler(Job, Log, [&](CompilerInstance& Compiler) {
    Compiler.getFrontendOpts().OutputFile = Output;
    Compiler.getFrontendOpts().IncludeTimestamps = false;
    Compiler.getLangOpts().PCHInstantiateTemplates = true;
    PrecompileAction Run;
    return Compiler.ExecuteAction(Run);
  });
}

std::vector<std::string> linkerArguments(ArrayRef<std::string> Arguments) {
  DiagnosticOptions Options;
  DiagnosticsEngine Quiet(DiagnosticIDs::create(), Options, new IgnoringDiagConsumer);
  driver::Driver Driver(ClangPath, llvm::sys::getDefaultTargetTriple(), Quiet);
  const std::unique_ptr<driver::Compilation> Plan(Driver.BuildCompilation(commandOf({ClangPath}, Arguments)));
  if (!Plan || Plan->getJobs().empty())
    return {};
  const llvm::opt::ArgStringList& Link = Plan->getJobs().getJobs().back()->getArguments();
  return {Link.begin(), Link.end()};
}

} // namespace reach
