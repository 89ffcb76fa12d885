#include "legalize/Legalize.h"
#include "legalize/Unsupported.h"
#include "support/IR.h"
#include "support/Names.h"

using namespace llvm;

namespace reach {
namespace {

/// NVIDIA's limit for one item, and well within a host thread's stack.
constexpr uint64_t MaxPrivateBytes = uint64_t{500} << 10U;

bool hasUnknownSize(const GlobalVariable& Variable) {
  Type* Declared = Variable.getValueType();
  return Variable.hasAttribute(names::SnapshotAttribute) &&
         (!Declared->isSized() || (Declared->isArrayTy() && Declared->getArrayNumElements() == 0));
}

/// The most private memory that a call of `F` needs, and the function's largest part of it.
uint64_t privateBytes(Function& F, DenseMap<Function*, uint64_t>& Known, AllocaInst*& Largest) {
  if (const auto Found = Known.find(&F); Found != Known.end())
    return Found->second;
  const auto SizeOf = [](const AllocaInst* Alloca) {
    return Alloca->getAllocationSize(Alloca->getDataLayout()).value_or(TypeSize::getZero()).getFixedValue();
  };
  uint64_t Own = 0;
  uint64_t Callees = 0;
  for (Instruction& I : instructions(F)) {
    if (auto* Alloca = dyn_cast<AllocaInst>(&I)) {
      Own += SizeOf(Alloca);
      Largest = !Largest || SizeOf(Alloca) > SizeOf(Largest) ? Alloca : Largest;
    } else if (auto* Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction()) {
      Callees = std::max(Callees, privateBytes(*Call->getCalledFunction(), Known, Largest));
    }
  }
  return Known[&F] = Own + Callees;
}

} // namespace

void validate(Module& M, Visibility Known, Problems& Found, std::vector<std::string>& Missing) {
  const auto Refuse = [&](const Instruction& At, const Refusal& Why) {
    if (Why.MissingName.empty() || Known == Visibility::WholeProgram)
      report(Found, At, Why.Error, Why.Remedy);
    else if (!is_contained(Missing, Why.MissingName))
      Missing.push_back(Why.MissingName);
  };
  for (Function& F : M) {
    for (const Instruction& I : instructions(F)) {
      if (const std::optional<Refusal> Why = whyUnsupported(I))
        Refuse(I, *Why);
    }
  }
  for (GlobalVariable& Variable : make_filter_range(M.globals(), hasUnknownSize)) {
    functionsUsing(Variable);
    const std::string Name = sourceName(Variable.getName());
    for (const User* Each : Variable.users()) {
      if (const auto* I = dyn_cast<Instruction>(Each))
        Refuse(*I,
               {"a kernel reads the global '" + Name + "', whose size is unknown", "declare it with its size", Name});
    }
  }
}

void checkPrivateMemory(Function& Entry, Problems& Found) {
  DenseMap<Function*, uint64_t> Known;
  AllocaInst* Largest = nullptr;
  const uint64_t Bytes = privateBytes(Entry, Known, Largest);
  if (Bytes <= MaxPrivateBytes)
    return;
  const Instruction* At = Largest;
  for (const User* Each : Largest->users())
    At = cast<Instruction>(Each)->getDebugLoc() ? cast<Instruction>(Each) : At;
  report(Found, *At,
         "a kernel's variables take " + Twine(Bytes) + " bytes for each item, and the limit is " +
             Twine(MaxPrivateBytes),
         "keep large arrays in a buffer, or in a std::vector");
}

Function& entryOf(Module& M) {
  return *find_if(M, [](const Function& F) { return !F.isDeclaration() && !F.hasLocalLinkage(); });
}

} // namespace reach
