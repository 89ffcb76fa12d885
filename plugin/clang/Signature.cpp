#include "clang/Signature.h"

#include "clang/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace reach {
namespace {

constexpr uint64_t MaxArgumentBytes = uint64_t{256} << 10U;
constexpr uint64_t MaxArgumentAlignment = 256;

/// True of a trivial destructor, and of an empty one, such as a virtual one, whose parts have the same.
bool isDestroyedByDoingNothing(QualType Type) {
  const CXXRecordDecl* Record = Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Record || Record->hasTrivialDestructor())
    return true;
  if (const FunctionDecl* Destructor = Record->getDestructor()) {
    if (const FunctionDecl* Pattern = Destructor->getTemplateInstantiationPattern())
      Destructor = Pattern;
    const auto* Body = dyn_cast_or_null<CompoundStmt>(Destructor->getBody());
    if (!Destructor->isDefaulted() && !(Body && Body->body_empty()))
      return false;
  }
  return llvm::all_of(Record->bases(),
                      [](const CXXBaseSpecifier& Base) { return isDestroyedByDoingNothing(Base.getType()); }) &&
         llvm::all_of(Record->fields(),
                      [](const FieldDecl* Field) { return isDestroyedByDoingNothing(Field->getType()); });
}

format::value_kind kindOf(QualType Type) {
  if (Type->isBooleanType())
    return format::value_kind::boolean;
  if (Type->isIntegralOrEnumerationType())
    return Type->isSignedIntegerOrEnumerationType() ? format::value_kind::signed_integer
                                                    : format::value_kind::unsigned_integer;
  if (Type->isRealFloatingType())
    return format::value_kind::real;
  return Type->isPointerType() ? format::value_kind::pointer : format::value_kind::record;
}

format::value_type valueTypeOf(ASTContext& Context, QualType Type) {
  const auto SizeOf = [&](QualType Each) {
    return static_cast<uint64_t>(Context.getTypeSizeInChars(Each).getQuantity());
  };
  if (Type->isVoidType())
    return {};
  if (!Type->isPointerType() && !Type->isReferenceType())
    return {.kind = kindOf(Type), .size = SizeOf(Type)};
  const QualType Target = Type->getPointeeType();
  if (!Target->isArithmeticType() || Target->isAnyComplexType() || Target->isIncompleteType())
    return {.kind = format::value_kind::pointer, .size = sizeof(void*)};
  return {format::value_kind::pointer, sizeof(void*), kindOf(Target), SizeOf(Target)};
}

PrintingPolicy policyOf(const ASTContext& Context) {
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  return Policy;
}

std::string nameOf(const NamedDecl& Named) {
  std::string Name;
  llvm::raw_string_ostream Out(Name);
  Named.getNameForDiagnostic(Out, policyOf(Named.getASTContext()), /*Qualified=*/true);
  return Name;
}

/// Gives a value the next place in a signature's block.
format::parameter place(ASTContext& Context, format::signature& Signature, std::string Name, QualType Type) {
  format::parameter Placed{.name = std::move(Name),
                           .type = Type.getUnqualifiedType().getAsString(policyOf(Context)),
                           .value = valueTypeOf(Context, Type)};
  const uint64_t Alignment = Type->isVoidType() ? 1 : Context.getTypeAlignInChars(Type).getQuantity();
  Placed.offset = llvm::alignTo(Signature.size, Alignment);
  Signature.size = Placed.offset + Placed.value.size;
  Signature.alignment = std::max(Signature.alignment, Alignment);
  return Placed;
}

/// Part of an argument, as the user knows it.
struct Part {
  QualType Type;
  uint64_t Offset = 0;
  StringRef Role = "argument";
  std::string Path;
  SourceLocation Location;

  [[nodiscard]] std::string description() const { return (Role + " '" + Path + "'").str(); }
};

class SignatureBuilder {
public:
  SignatureBuilder(Sema& S, const FunctionDecl& Kernel)
      : S(S), Context(S.Context), Kernel(Kernel), Policy(policyOf(Context)) {
    const std::string Name = Kernel.getQualifiedNameAsString();
    if (Name == "reach::detail::invoke" || Name == "reach::detail::for_each_item")
      Callable = Kernel.getParamDecl(0)->getType()->getAsCXXRecordDecl();
  }

  std::optional<format::signature> run() {
    if (const auto* Method = dyn_cast<CXXMethodDecl>(&Kernel); Method && !Method->isStatic())
      refuse(Kernel.getLocation(), "a kernel cannot be a non-static member function",
             "make it static, or launch the object itself, as a functor");
    if (!Kernel.getReturnType()->isVoidType())
      refuse(Kernel.getLocation(), "a kernel must return void", "write the result through a pointer to a buffer");
    if (Kernel.isVariadic())
      refuse(Kernel.getLocation(), "a kernel cannot have a C-style '...'", "use a parameter pack");
    Result.name = kernelName();
    for (const ParmVarDecl* Parameter : Kernel.parameters())
      addParameter(*Parameter);
    Result.size = llvm::alignTo(Result.size, Result.alignment);
    if (Result.size > MaxArgumentBytes || Result.alignment > MaxArgumentAlignment)
      refuse(Callable ? Callable->getLocation() : Kernel.getLocation(),
             "a kernel's arguments are limited to " + Twine(MaxArgumentBytes) + " bytes, aligned to at most " +
                 Twine(MaxArgumentAlignment),
             "put the data in a reach::buffer and pass its data()");
    return IsValid ? std::optional(Result) : std::nullopt;
  }

private:
  void refuse(SourceLocation At, const Twine& Error, const Twine& Remedy) {
    error(S.getDiagnostics(), At, Error);
    note(S.getDiagnostics(), {}, Remedy);
    IsValid = false;
  }

  [[nodiscard]] std::string kernelName() const {
    if (Callable && Callable->isLambda()) {
      const PresumedLoc At = S.getSourceManager().getPresumedLoc(Callable->getLocation());
      return ("lambda at " + llvm::sys::path::filename(At.getFilename()) + ":" + Twine(At.getLine())).str();
    }
    return nameOf(Callable ? *static_cast<const NamedDecl*>(Callable) : Kernel);
  }

  /// The parameters of a launched callable have the names and places that its own call operator gives them.
  Part asWritten(const ParmVarDecl& Parameter) const {
    const unsigned Index = Result.parameters.size();
    const NamedDecl* Written = &Parameter;
    if (Callable) {
      const FunctionDecl* Call = Callable->getLambdaCallOperator();
      Written = Call && Index != 0 && Index <= Call->getNumParams() ? Call->getParamDecl(Index - 1)
                                                                    : static_cast<const NamedDecl*>(Callable);
    }
    std::string Name = Written == Callable && Index != 0 ? "" : Written->getNameAsString();
    if (Name.empty())
      Name = "#" + std::to_string(Index + (Callable ? 0 : 1));
    return {.Type = Parameter.getType().getNonReferenceType(), .Path = Name, .Location = Written->getLocation()};
  }

  void addParameter(const ParmVarDecl& Parameter) {
    const Part Whole = asWritten(Parameter);
    if (Parameter.getType()->isLValueReferenceType() && !Whole.Type.isConstQualified()) {
      refuse(Whole.Location, Whole.description() + " is a reference, but a kernel gets a copy of each argument",
             "take it by value, or pass a pointer to a buffer");
    }
    if (S.RequireCompleteType(Whole.Location, Whole.Type, diag::err_typecheck_decl_incomplete_type)) {
      IsValid = false;
      return;
    }
    Result.parameters.push_back(place(Context, Result, Whole.Path.starts_with('#') ? "" : Whole.Path, Whole.Type));
    if (Result.size <= MaxArgumentBytes)
      visit(Whole);
  }

  /// Lists the data pointers and reach::functions in a part. What a union holds is unknown, so its bytes are only
  /// copied.
  void visit(const Part& Each) {
    const CXXRecordDecl* Class = Each.Type->getAsCXXRecordDecl();
    if (Class && Class->isLambda()) {
      visitCaptures(*Class, Each);
    } else if (Class && Class->getQualifiedNameAsString() == "reach::detail::function_id") {
      Result.parameters.back().functions.push_back(Each.Offset);
    } else if (!isDestroyedByDoingNothing(Each.Type)) {
      refuse(Each.Location,
             Each.description() + " cannot be copied to a device: its type '" +
                 Each.Type.getUnqualifiedType().getAsString(Policy) + "' has a destructor, so it may own host memory",
             "put the data in a reach::buffer, and pass its data() or a std::span of it");
    } else if ((Each.Type->isPointerType() || Each.Type->isReferenceType()) &&
               !Each.Type->getPointeeType()->isFunctionType()) {
      Result.parameters.back().pointers.push_back({Each.Offset, Each.description()});
    } else if (const ConstantArrayType* Array = Context.getAsConstantArrayType(Each.Type)) {
      visitElements(*Array, Each);
    } else if (const RecordDecl* Record = Each.Type->getAsRecordDecl(); Record && !Record->isUnion()) {
      visitMembers(*Record, Each, /*IsMostDerived=*/true);
    }
  }

  void visitElements(const ConstantArrayType& Array, const Part& Whole) {
    const uint64_t Stride = Context.getTypeSizeInChars(Array.getElementType()).getQuantity();
    const auto Listed = [&] {
      return Result.parameters.back().pointers.size() + Result.parameters.back().functions.size();
    };
    // If the first element has nothing to list, nor have the others.
    const size_t Before = Listed();
    for (uint64_t Index = 0; Index < Array.getZExtSize() && (Index == 0 || Listed() != Before); ++Index)
      visit({Array.getElementType(), Whole.Offset + (Index * Stride), Whole.Role,
             Whole.Path + "[" + std::to_string(Index) + "]", Whole.Location});
  }

  [[nodiscard]] uint64_t offsetOf(const FieldDecl& Field) const {
    return Context.getFieldOffset(&Field) / Context.getCharWidth();
  }

  void visitMembers(const RecordDecl& Record, const Part& Whole, bool IsMostDerived) {
    if (const auto* Class = dyn_cast<CXXRecordDecl>(&Record)) {
      const ASTRecordLayout& Layout = Context.getASTRecordLayout(Class);
      for (const CXXBaseSpecifier& Each : llvm::concat<const CXXBaseSpecifier>(Class->bases(), Class->vbases())) {
        const CXXRecordDecl* Base = Each.getType()->getAsCXXRecordDecl();
        if (Each.isVirtual() && !IsMostDerived)
          continue;
        Part Inherited = Whole;
        Inherited.Offset +=
            (Each.isVirtual() ? Layout.getVBaseClassOffset(Base) : Layout.getBaseClassOffset(Base)).getQuantity();
        visitMembers(*Base, Inherited, /*IsMostDerived=*/false);
      }
    }
    for (const FieldDecl* Field : Record.fields()) {
      // A library's reserved names would tell the user nothing.
      const bool IsNamed = !Field->getName().empty() && !Field->getName().starts_with("_");
      visit({Field->getType(), Whole.Offset + offsetOf(*Field), Whole.Role,
             IsNamed ? Whole.Path + "." + Field->getNameAsString() : Whole.Path, Whole.Location});
    }
  }

  void visitCaptures(const CXXRecordDecl& Closure, const Part& Whole) {
    for (const auto& [Capture, Field] : llvm::zip(Closure.captures(), Closure.fields())) {
      const Part Each{Field->getType(), Whole.Offset + offsetOf(*Field), "capture",
                      Capture.capturesVariable() ? Capture.getCapturedVar()->getNameAsString() : "this",
                      Capture.getLocation()};
      if (Capture.getCaptureKind() == LCK_ByRef)
        refuse(Each.Location, Each.description() + " is a reference to the host's variable, which a device cannot use",
               "capture it by value; to get a result back, capture a reach::buffer's data()");
      else
        visit(Each);
    }
  }

  Sema& S;
  ASTContext& Context;
  const FunctionDecl& Kernel;
  PrintingPolicy Policy;
  const CXXRecordDecl* Callable = nullptr; ///< Set if the kernel only calls its first argument.
  format::signature Result;
  bool IsValid = true;
};

} // namespace

format::host_function describeHostFunction(const FunctionDecl& Function) {
  ASTContext& Context = Function.getASTContext();
  format::host_function Described{.signature = {.name = nameOf(Function)}};
  for (const ParmVarDecl* Each : Function.parameters())
    Described.signature.parameters.push_back(
        place(Context, Described.signature, Each->getNameAsString(), Each->getType()));
  Described.result = place(Context, Described.signature, "", Function.getReturnType());
  return Described;
}

std::optional<format::signature> describeKernel(Sema& S, const FunctionDecl& Kernel) {
  return SignatureBuilder(S, Kernel).run();
}

} // namespace reach
