#include "targets/host/VectorMaths.h"

#include "legalize/Legalize.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// People count on results that are whole numbers being exact. libmvec's pow, exp2 and log2 give them, but cbrt(27),
/// log10f(1000) and exp10f(3) need the scalar library.
bool isInVectorLibrary(StringRef Name, bool IsFloat) {
  return !is_contained({"tgamma", "lgamma", "fmod", "remainder", "cbrt", "exp10", "log10"},
                       Name.drop_back(IsFloat ? 1 : 0));
}

} // namespace

Value* callVectorMaths(Builder& B, VectorUnit Unit, StringRef Name, ArrayRef<Value*> Args) {
  Type* Real = Args.front()->getType()->getScalarType();
  if (!isInVectorLibrary(Name, Real->isFloatTy()))
    return nullptr;
  const unsigned Native = Unit.Bits / Real->getScalarSizeInBits();
  const std::string Symbol =
      ("_ZGV" + Twine(Unit.MathsVariant) + "N" + Twine(Native) + std::string(Args.size(), 'v') + "_" + Name).str();
  const auto Call = [&](function_ref<Value*(Value*)> Part) {
    CallInst* Made = callByName(B, Symbol, FixedVectorType::get(Real, Native), map_to_vector(Args, Part));
    Function& Callee = *Made->getCalledFunction();
    Callee.setDoesNotAccessMemory();
    Callee.setDoesNotThrow();
    Callee.setWillReturn();
    return Made;
  };
  const auto* Wide = dyn_cast<FixedVectorType>(Args.front()->getType());
  if (!Wide)
    return B.CreateExtractElement(Call([&](Value* Each) { return B.CreateVectorSplat(Native, Each); }), uint64_t{0});
  SmallVector<Value*> Parts;
  for (unsigned First = 0; First < Wide->getNumElements(); First += Native)
    Parts.push_back(
        Call([&](Value* Each) { return B.CreateShuffleVector(Each, createSequentialMask(First, Native, 0)); }));
  return Parts.size() == 1 ? Parts.front() : concatenateVectors(B, Parts);
}

void useVectorMathsForScalars(Module& M, VectorUnit Unit) {
  for (Function* F : filter_to_vector(make_pointer_range(M), [](Function* Each) { return isVendorMaths(*Each); })) {
    for (CallBase* Call : callsTo(*F)) {
      Builder B(Call);
      if (Value* New = callVectorMaths(B, Unit, F->getName(), SmallVector<Value*>(Call->args())))
        replace(*Call, New);
    }
  }
}

} // namespace reach
