#include "clang/KernelFinder.h"

#include "clang/Markers.h"
#include "clang/Signature.h"
#include "clang/Thunk.h"
#include "support/Names.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace reach {
namespace {

class KernelFinder final : public ASTConsumer {
public:
  KernelFinder(CompilerInstance& Compiler, std::vector<format::signature>& Found) : Compiler(Compiler), Found(Found) {}

  /// Instantiations come here too.
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl* Each : Group)
      visit(*Each);
    return true;
  }

  void HandleTranslationUnit(ASTContext& /*Context*/) override {
    Sema& S = Compiler.getSema();
    DiagnosticsEngine& Diagnostics = S.getDiagnostics();
    if (S.TUKind != TU_Complete || Diagnostics.hasUncompilableErrorOccurred())
      return;
    // The user did not write the thunks. Instantiating what they call can add kernels.
    const bool WasQuiet = Diagnostics.getIgnoreAllWarnings();
    Diagnostics.setIgnoreAllWarnings(true);
    for (size_t Next = 0; Next < Kernels.size(); ++Next) {
      FunctionDecl& Kernel = *Kernels[Next];
      std::optional<format::signature> Signature = describeKernel(S, Kernel);
      if (!Signature)
        continue;
      Signature->symbol = "reach.thunk." + std::to_string(Next);
      FunctionDecl* Thunk = createThunk(S, Kernel, *Signature, Signature->symbol);
      if (!Thunk)
        continue;
      do
        S.PerformPendingInstantiations();
      while (S.DefineUsedVTables());
      Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Thunk));
      Found.push_back(std::move(*Signature));
    }
    Diagnostics.setIgnoreAllWarnings(WasQuiet);
  }

private:
  void visit(Decl& Each) {
    if (auto* Variable = dyn_cast<VarDecl>(&Each)) {
      if (Variable->isStaticLocal() && Variable->getType().isConstant(Each.getASTContext()) && !Variable->isConstexpr())
        addMarker(*Variable, names::ConstantStaticAttribute);
      return;
    }
    auto* Scope = dyn_cast<DeclContext>(&Each);
    if (!Scope || Each.isInvalidDecl() || Scope->isDependentContext())
      return;
    if (auto* F = dyn_cast<FunctionDecl>(&Each); F && F->doesThisDeclarationHaveABody() && hasMarker(*F, names::KernelAttribute) &&
                                                 F->getTemplateSpecializationKind() != TSK_ExplicitInstantiationDeclaration)
      Kernels.insert(F);
    for (Decl* Member : Scope->noload_decls()) {
      const auto* Friend = dyn_cast<FriendDecl>(Member);
      visit(Friend && Friend->getFriendDecl() ? *Friend->getFriendDecl() : *Member);
    }
  }

  CompilerInstance& Compiler;
  std::vector<format::signature>& Found;
  llvm::SetVector<FunctionDecl*> Kernels;
};

} // namespace

std::unique_ptr<ASTConsumer> createKernelFinder(CompilerInstance& Compiler, std::vector<format::signature>& Found) {
  return std::make_unique<KernelFinder>(Compiler, Found);
}

} // namespace reach
