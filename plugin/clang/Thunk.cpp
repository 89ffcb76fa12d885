#include "clang/Thunk.h"

#include "support/Names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace reach {
namespace {

FunctionDecl* declare(ASTContext& Context, SourceLocation At, StringRef Symbol, QualType Result, QualType Parameter,
                      StorageClass Storage) {
  const QualType Type = Context.getFunctionType(Result, {Parameter}, {});
  FunctionDecl* F = FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), At, At, &Context.Idents.get(Symbol),
                                         Type, Context.getTrivialTypeSourceInfo(Type, At), Storage);
  ParmVarDecl* Only = ParmVarDecl::Create(Context, F, At, At, nullptr, Parameter, nullptr, SC_None, nullptr);
  Only->setScopeInfo(0, 0);
  F->setParams({Only});
  F->setImplicit();
  F->addAttr(AsmLabelAttr::CreateImplicit(Context, Symbol));
  return F;
}

Expr* refer(Sema& S, ValueDecl& To, SourceLocation At) { return S.BuildDeclRefExpr(&To, To.getType(), VK_LValue, At); }

/// `(Type*)(Block + Offset)`
Expr* placeAt(Sema& S, ParmVarDecl& Block, uint64_t Offset, QualType Type, SourceLocation At) {
  Expr* Step = IntegerLiteral::Create(S.Context, llvm::APInt(64, Offset), S.Context.getSizeType(), At);
  Expr* Address = S.CreateBuiltinBinOp(At, BO_Add, refer(S, Block, At), Step).get();
  return S.ImpCastExprToType(Address, S.Context.getPointerType(Type), CK_BitCast).get();
}

/// The value there, as an rvalue; for a reference, what the pointer there leads to.
Expr* argumentAt(Sema& S, ParmVarDecl& Block, uint64_t Offset, QualType Type, SourceLocation At) {
  const auto Follow = [&](Expr* Pointer) { return S.CreateBuiltinUnaryOp(At, UO_Deref, Pointer).get(); };
  Expr* Value =
      Type->isReferenceType()
          ? Follow(Follow(placeAt(S, Block, Offset, S.Context.getPointerType(Type.getNonReferenceType()), At)))
          : Follow(placeAt(S, Block, Offset, Type.getUnqualifiedType(), At));
  if (Type->isLValueReferenceType() || !S.getLangOpts().CPlusPlus)
    return Value;
  return ImplicitCastExpr::Create(S.Context, Value->getType(), CK_NoOp, Value, nullptr, VK_XValue, {});
}

Expr* call(Sema& S, FunctionDecl& Callee, MultiExprArg Arguments, SourceLocation At) {
  const ExprResult Built = S.BuildCallExpr(nullptr, refer(S, Callee, At), At, Arguments, At);
  return Built.isUsable() ? Built.get() : nullptr;
}

/// `Build` gets the block, and makes the second statement.
FunctionDecl* defineThunk(Sema& S, FunctionDecl& Callee, StringRef Symbol,
                          llvm::function_ref<Expr*(ParmVarDecl&)> Build) {
  ASTContext& Context = S.Context;
  const SourceLocation At = Callee.getLocation();
  FunctionDecl* Thunk = declare(Context, At, Symbol, Context.VoidTy, Context.getPointerType(Context.CharTy), SC_Static);
  Thunk->addAttr(UsedAttr::CreateImplicit(Context));
  FunctionDecl* Identify =
      declare(Context, At, names::KernelRecord, Context.VoidPtrTy, Context.getPointerType(Callee.getType()), SC_Extern);

  const Sema::SynthesizedFunctionScope Scope(S, Thunk);
  Expr* Named = refer(S, Callee, At);
  SmallVector<Stmt*> Body{call(S, *Identify, Named, At)};
  if (Build) {
    Expr* Second = Build(*Thunk->getParamDecl(0));
    Body.push_back(Second ? S.MaybeCreateExprWithCleanups(Second) : nullptr);
  }
  if (llvm::is_contained(Body, nullptr))
    return nullptr;
  Thunk->setBody(CompoundStmt::Create(Context, Body, {}, At, At));
  return Thunk;
}

} // namespace

FunctionDecl* createThunk(Sema& S, FunctionDecl& Kernel, const format::signature& Signature, StringRef Symbol) {
  return defineThunk(S, Kernel, Symbol, [&](ParmVarDecl& Block) {
    SmallVector<Expr*> Arguments;
    for (const auto& [Declared, Described] : llvm::zip(Kernel.parameters(), Signature.parameters))
      Arguments.push_back(
          argumentAt(S, Block, Described.offset, Declared->getType().getNonReferenceType(), Kernel.getLocation()));
    return call(S, Kernel, Arguments, Kernel.getLocation());
  });
}

FunctionDecl* createThunk(Sema& S, FunctionDecl& Function, const format::host_function& Described, StringRef Symbol) {
  const QualType Result = Function.getReturnType().getUnqualifiedType();
  const SourceLocation At = Function.getLocation();
  const auto IsPlain = [&](const ParmVarDecl* Each) {
    return Each->getType()->isReferenceType() || Each->getType().isTriviallyCopyConstructibleType(S.Context);
  };
  const RecordDecl* Record = Result->getAsRecordDecl();
  const bool CanAssign = Record && !Record->hasVolatileMember() && Result.isTriviallyCopyableType(S.Context) &&
                         (!S.getLangOpts().CPlusPlus || cast<CXXRecordDecl>(Record)->hasSimpleCopyAssignment());
  if (!llvm::all_of(Function.parameters(), IsPlain) || !(Result->isVoidType() || Result->isScalarType() || CanAssign))
    return defineThunk(S, Function, Symbol, nullptr);
  return defineThunk(S, Function, Symbol, [&](ParmVarDecl& Block) -> Expr* {
    SmallVector<Expr*> Arguments;
    for (const auto& [Declared, Placed] : llvm::zip(Function.parameters(), Described.signature.parameters))
      Arguments.push_back(argumentAt(S, Block, Placed.offset, Declared->getType(), At));
    Expr* Value = call(S, Function, Arguments, At);
    if (!Value || Result->isVoidType())
      return Value;
    Expr* Place = S.CreateBuiltinUnaryOp(At, UO_Deref, placeAt(S, Block, Described.result.offset, Result, At)).get();
    return S.BuildBinOp(nullptr, At, BO_Assign, Place, Value).get();
  });
}

} // namespace reach
