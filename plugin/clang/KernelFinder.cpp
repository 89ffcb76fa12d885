#include "clang/KernelFinder.h"

#include "support/Names.h"
#include "clang/Markers.h"
#include "clang/Signature.h"
#include "clang/Thunk.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace reach {
namespace {

class KernelFinder final : public ASTConsumer {
public:
  KernelFinder(CompilerInstance& Compiler, MarkedFunctions& Found) : Compiler(Compiler), Found(Found) {}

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
    const auto Emit = [&](FunctionDecl* Thunk) {
      if (!Thunk)
        return false;
      do
        S.PerformPendingInstantiations();
      while (S.DefineUsedVTables());
      return Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Thunk));
    };
    for (size_t Next = 0; Next < Marked.size(); ++Next) {
      FunctionDecl& Function = *Marked[Next];
      const std::string Symbol = "reach.thunk." + std::to_string(Next);
      if (hasMarker(Function, names::HostOnlyAttribute)) {
        format::host_function Described = describeHostFunction(Function);
        Described.signature.symbol = Symbol;
        if (Emit(createThunk(S, Function, Described, Symbol)))
          Found.HostFunctions.push_back(std::move(Described));
      } else if (std::optional<format::signature> Signature = describeKernel(S, Function)) {
        Signature->symbol = Symbol;
        if (Emit(createThunk(S, Function, *Signature, Symbol)))
          Found.Kernels.push_back(std::move(*Signature));
      }
    }
    Diagnostics.setIgnoreAllWarnings(WasQuiet);
  }

private:
  [[nodiscard]] bool isWanted(const FunctionDecl& F) const {
    return hasMarker(F, names::KernelAttribute) ||
           (Found.WantsHostFunctions && hasMarker(F, names::HostOnlyAttribute) && !F.isCXXInstanceMember() &&
            !F.isVariadic());
  }

  void visit(Decl& Each) {
    if (auto* Variable = dyn_cast<VarDecl>(&Each)) {
      if (Variable->isStaticLocal() && Variable->getType().isConstant(Each.getASTContext()) && !Variable->isConstexpr())
        addMarker(*Variable, names::ConstantStaticAttribute);
      return;
    }
    auto* Scope = dyn_cast<DeclContext>(&Each);
    if (!Scope || Each.isInvalidDecl() || Scope->isDependentContext())
      return;
    if (auto* F = dyn_cast<FunctionDecl>(&Each);
        F && F->doesThisDeclarationHaveABody() && isWanted(*F) &&
        F->getTemplateSpecializationKind() != TSK_ExplicitInstantiationDeclaration)
      Marked.insert(F);
    for (Decl* Member : Scope->noload_decls()) {
      const auto* Friend = dyn_cast<FriendDecl>(Member);
      visit(Friend && Friend->getFriendDecl() ? *Friend->getFriendDecl() : *Member);
    }
  }

  CompilerInstance& Compiler;
  MarkedFunctions& Found;
  llvm::SetVector<FunctionDecl*> Marked;
};

} // namespace

std::unique_ptr<ASTConsumer> createKernelFinder(CompilerInstance& Compiler, MarkedFunctions& Found) {
  return std::make_unique<KernelFinder>(Compiler, Found);
}

} // namespace reach
