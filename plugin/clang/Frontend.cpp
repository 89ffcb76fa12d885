#include "clang/Frontend.h"

#include "clang/Diagnostics.h"
#include "clang/Unit.h"
#include "support/Installation.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

using namespace clang;

namespace reach {
namespace {

class Action final : public EmitLLVMOnlyAction {
public:
  Action(CompilerInstance& Compiler, UnitHandler Handle) : Source(Compiler), Handle(Handle) {}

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
    llvm::Module& M = *getCodeGenerator()->GetModule();
    Problems Found;
    Handle(M, Source.annotate(M), Found);
    diagnose(Diagnostics, Found);
  }

  Unit Source;
  UnitHandler Handle;
};

} // namespace

bool runFrontend(const FrontendJob& Job, raw_ostream& Log, UnitHandler Handle) {
  const std::string Headers = installedPath("include");
  std::vector<const char*> Arguments{ClangPath, "-std=c++20", "-O2", "-fPIC", "-isystem", Headers.c_str()};
  for (const std::string& Each : Job.Arguments)
    Arguments.push_back(Each.c_str());

  DiagnosticOptions DriverOptions;
  TextDiagnosticPrinter DriverPrinter(Log, DriverOptions);
  const auto DriverDiagnostics = CompilerInstance::createDiagnostics(*Job.Files, DriverOptions, &DriverPrinter, /*ShouldOwnClient=*/false);
  const std::shared_ptr<CompilerInvocation> Invocation = createInvocation(Arguments, {.Diags = DriverDiagnostics, .VFS = Job.Files});
  if (!Invocation || DriverDiagnostics->hasErrorOccurred())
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
  Action Run(Compiler, Handle);
  return Compiler.ExecuteAction(Run);
}

} // namespace reach
