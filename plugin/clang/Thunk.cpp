#include "clang/Thunk.h"

#include "support/Names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace reach {
namespace {

FunctionDecl* declare(ASTContext& Context, SourceLocation At, StringRef Symbol, QualType Result, QualType Parameter, StorageClass Storage) {
  const QualType Type = Context.getFunctionType(Result, {Parameter}, {});
  FunctionDecl* F = FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), At, At, &Context.Idents.get(Symbol), Type,
                                         Context.getTrivialTypeSourceInfo(Type, At), Storage);
  ParmVarDecl* Only = ParmVarDecl::Create(Context, F, At, At, nullptr, Parameter, nullptr, SC_None, nullptr);
  Only->setScopeInfo(0, 0);
  F->setParams({Only});
  F->setImplicit();
  F->addAttr(AsmLabelAttr::CreateImplicit(Context, Symbol));
  return F;
}

Expr* refer(Sema& S, ValueDecl& To, SourceLocation At) { return S.BuildDeclRefExpr(&To, To.getType(), VK_LValue, At); }

/// `std::move(*(Type*)(Block + Offset))`
Expr* argumentAt(Sema& S, ParmVarDecl& Block, uint64_t Offset, QualType Type, SourceLocation At) {
  ASTContext& Context = S.Context;
  Expr* Step = IntegerLiteral::Create(Context, llvm::APInt(64, Offset), Context.getSizeType(), At);
  Expr* Address = S.CreateBuiltinBinOp(At, BO_Add, refer(S, Block, At), Step).get();
  Address = S.ImpCastExprToType(Address, Context.getPointerType(Type), CK_BitCast).get();
  return ImplicitCastExpr::Create(Context, Type, CK_NoOp, S.CreateBuiltinUnaryOp(At, UO_Deref, Address).get(), nullptr, VK_XValue, {});
}

} // namespace

FunctionDecl* createThunk(Sema& S, FunctionDecl& Kernel, const format::signature& Signature, StringRef Symbol) {
  ASTContext& Context = S.Context;
  const SourceLocation At = Kernel.getLocation();
  FunctionDecl* Thunk = declare(Context, At, Symbol, Context.VoidTy, Context.getPointerType(Context.CharTy), SC_Static);
  Thunk->addAttr(UsedAttr::CreateImplicit(Context));
  FunctionDecl* Identify = declare(Context, At, names::KernelRecord, Context.VoidPtrTy, Context.getPointerType(Kernel.getType()), SC_Extern);

  const Sema::SynthesizedFunctionScope Scope(S, Thunk);
  const auto Call = [&](FunctionDecl& Callee, MultiExprArg Arguments) -> Stmt* {
    const ExprResult Built = S.BuildCallExpr(nullptr, refer(S, Callee, At), At, Arguments, At);
    return Built.isUsable() ? S.MaybeCreateExprWithCleanups(Built.get()) : nullptr;
  };
  SmallVector<Expr*> Arguments{refer(S, Kernel, At)};
  Stmt* First = Call(*Identify, Arguments);
  Arguments.clear();
  for (const auto& [Declared, Described] : llvm::zip(Kernel.parameters(), Signature.parameters))
    Arguments.push_back(argumentAt(S, *Thunk->getParamDecl(0), Described.offset, Declared->getType().getNonReferenceType().getUnqualifiedType(), At));
  Stmt* Second = Call(Kernel, Arguments);
  if (!First || !Second)
    return nullptr;
  Thunk->setBody(CompoundStmt::Create(Context, {First, Second}, {}, At, At));
  return Thunk;
}

} // namespace reach
