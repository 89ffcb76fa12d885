#include "legalize/Legalize.h"
#include "support/IR.h"

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral UnaryVendorMaths[] = {
    "sin",  "cos",   "tan",   "asin", "acos", "atan",  "sinh",  "cosh", "tanh", "asinh", "acosh",  "atanh", "exp",
    "exp2", "exp10", "expm1", "log",  "log2", "log10", "log1p", "cbrt", "erf",  "erfc",  "tgamma", "lgamma"};
constexpr StringLiteral BinaryVendorMaths[] = {"atan2", "pow", "hypot", "fmod", "remainder"};

/// Intrinsics that are named as libm's functions are, and that no device has as an instruction.
constexpr StringLiteral LibraryIntrinsics[] = {"ldexp",  "frexp",   "modf",  "sincos",
                                               "lround", "llround", "lrint", "llrint"};
/// Those that every device has for float and double, but that long double needs the library for.
constexpr StringLiteral RoundingIntrinsics[] = {"floor",     "ceil",  "trunc",     "rint",
                                                "nearbyint", "round", "roundeven", "fma"};

/// The libm function, without its suffix, that must replace an instruction; empty if it can stay.
StringRef libraryFunctionFor(const Instruction& I, bool IsLongDouble) {
  if (I.getOpcode() == Instruction::FRem)
    return "fmod";
  const auto* Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return "";
  const StringRef Name = Intrinsic::getBaseName(Call->getIntrinsicID()).drop_front(StringRef("llvm.").size());
  if (is_contained(UnaryVendorMaths, Name) || is_contained(BinaryVendorMaths, Name) ||
      is_contained(LibraryIntrinsics, Name) || (IsLongDouble && is_contained(RoundingIntrinsics, Name)))
    return Name;
  return Name == "powi" ? "reach_device_powi" : "";
}

Value* callScalar(Builder& B, StringRef Name, Type* Result, SmallVector<Value*> Args) {
  // libm has nothing for 16-bit floats, so they go through float.
  Type* Given = Args.front()->getType();
  Type* Real = Given->is16bitFPTy() ? B.getFloatTy() : Given;
  const auto Widened = [&](Type* T) { return T == Given ? Real : T; };
  const auto Narrowed = [&](Value* V) { return V->getType() == Real ? B.CreateFPTrunc(V, Given) : V; };
  for (Value*& Arg : Args)
    Arg = B.CreateFPExt(Arg, Widened(Arg->getType()));

  std::string Symbol = Name.str();
  if (!Real->isDoubleTy())
    Symbol += Real->isFloatTy() ? "f" : Real->isX86_FP80Ty() ? "l" : "f128";
  auto* Pair = dyn_cast<StructType>(Result);
  if (!Pair)
    return Narrowed(callByName(B, Symbol, Widened(Result), Args));

  // libm returns the second result through a pointer, and sincos the first too.
  const unsigned Returned = Name == "sincos" ? 0 : 1;
  for (Type* Element : drop_begin(Pair->elements(), Returned))
    Args.push_back(createAlloca(*B.GetInsertBlock()->getParent(), Widened(Element)));
  Value* First = callByName(B, Symbol, Returned != 0 ? Real : B.getVoidTy(), Args);
  Value* Both =
      B.CreateInsertValue(PoisonValue::get(Pair), Narrowed(Returned != 0 ? First : B.CreateLoad(Real, Args[1])), 0);
  return B.CreateInsertValue(Both, Narrowed(B.CreateLoad(Widened(Pair->getElementType(1)), Args.back())), 1);
}

Value* callLibrary(Builder& B, StringRef Name, Type* Result, ArrayRef<Value*> Args) {
  auto* Vector = dyn_cast<FixedVectorType>(Result);
  if (!Vector)
    return callScalar(B, Name, Result, to_vector(Args));
  Value* Lanes = PoisonValue::get(Vector);
  for (unsigned Lane = 0; Lane < Vector->getNumElements(); ++Lane) {
    const auto LaneOf = [&](Value* Arg) {
      return Arg->getType()->isVectorTy() ? B.CreateExtractElement(Arg, Lane) : Arg;
    };
    Lanes =
        B.CreateInsertElement(Lanes, callScalar(B, Name, Vector->getElementType(), map_to_vector(Args, LaneOf)), Lane);
  }
  return Lanes;
}

} // namespace

bool isVendorMaths(const Function& F) {
  Type* Real = F.getReturnType();
  StringRef Name = F.getName();
  if (!(Real->isDoubleTy() || (Real->isFloatTy() && Name.consume_back("f"))) ||
      any_of(F.args(), [&](const Argument& Each) { return Each.getType() != Real; }))
    return false;
  return F.arg_size() == 1 ? is_contained(UnaryVendorMaths, Name)
                           : F.arg_size() == 2 && is_contained(BinaryVendorMaths, Name);
}

void lowerMaths(Function& F) {
  for (Instruction* I : collect(F)) {
    if (I->getNumOperands() == 0 || !I->getOperand(0)->getType()->isFPOrFPVectorTy())
      continue;
    Builder B(I);
    if (isa<FPMathOperator>(I))
      B.setFastMathFlags(I->getFastMathFlags());
    auto* Call = dyn_cast<CallBase>(I);
    const SmallVector<Value*> Args(Call ? Call->args() : I->operands());
    Type* Real = Args.empty() ? I->getType() : Args.front()->getType()->getScalarType();

    // Contraction is decided here, once, so that it is the same on every device and after any specialisation.
    if (Call && Call->getIntrinsicID() == Intrinsic::fmuladd) {
      const bool IsFused = Real->isFloatTy() || Real->isDoubleTy();
      replace(*I,
              IsFused ? B.CreateFMA(Args[0], Args[1], Args[2]) : B.CreateFAdd(B.CreateFMul(Args[0], Args[1]), Args[2]));
    } else if (const StringRef Name = libraryFunctionFor(*I, Real->isX86_FP80Ty()); !Name.empty()) {
      replace(*I, callLibrary(B, Name, I->getType(), Args));
    }
  }
}

} // namespace reach
