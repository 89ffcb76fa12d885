#include "vectorize/Lanes.h"

#include <llvm/Analysis/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

/// The accesses of a variable, if they are all of one size and aligned to it, and nothing else sees its address.
SmallVector<Instruction*> uniformAccesses(AllocaInst& Variable) {
  SmallVector<Instruction*> Accesses;
  SmallVector<Instruction*> Addresses{&Variable};
  const auto SizeOf = [&](Instruction* Each) {
    return Variable.getDataLayout().getTypeStoreSize(getLoadStoreType(Each));
  };
  while (!Addresses.empty()) {
    for (const Use& Each : Addresses.pop_back_val()->uses()) {
      auto* I = cast<Instruction>(Each.getUser());
      if (isa<GetElementPtrInst>(I))
        Addresses.push_back(I);
      else if (isa<LoadInst>(I) || (isa<StoreInst>(I) && Each.getOperandNo() == StoreInst::getPointerOperandIndex()))
        Accesses.push_back(I);
      else
        return {};
    }
  }
  const auto IsAlike = [&](Instruction* Each) {
    return SizeOf(Each) == SizeOf(Accesses.front()) && isPowerOf2_64(SizeOf(Each)) &&
           getLoadStoreAlignment(Each) >= SizeOf(Each);
  };
  return all_of(Accesses, IsAlike) ? Accesses : SmallVector<Instruction*>();
}

} // namespace

Instruction* widenVariables(Function& F, Argument& Id, unsigned Width) {
  Builder B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto* Lane = cast<Instruction>(B.CreateFreeze(&Id));
  for (AllocaInst* Variable : collect<AllocaInst>(F)) {
    const uint64_t Bytes =
        alignTo(Variable->getAllocationSize(F.getDataLayout()).value_or(TypeSize::getZero()), Variable->getAlign());
    AllocaInst* All = createByteAlloca(F, Bytes * Width, std::max(Variable->getAlign(), Align(64)));
    const SmallVector<Instruction*> Accesses = uniformAccesses(*Variable);
    for (Instruction* Each : Accesses) {
      B.SetInsertPoint(Each);
      const Align Size(F.getDataLayout().getTypeStoreSize(getLoadStoreType(Each)));
      Value* Offset = B.getInt64(0);
      for (Value* Address = getLoadStorePointerOperand(Each); Address != Variable;
           Address = cast<User>(Address)->getOperand(0))
        Offset = B.CreateAdd(Offset, emitGEPOffset(&B, F.getDataLayout(), cast<User>(Address)));
      Offset = B.CreateAdd(B.CreateMul(Offset, B.getInt64(Width)), B.CreateMul(Lane, B.getInt64(Size.value())));
      Each->setOperand(isa<StoreInst>(Each) ? 1 : 0, B.CreatePtrAdd(All, Offset));
      setLoadStoreAlignment(Each, Size);
    }
    B.SetInsertPoint(Lane->getNextNode());
    replace(*Variable, B.CreatePtrAdd(All, B.CreateMul(Lane, B.getInt64(Bytes))));
  }
  return Lane;
}

} // namespace reach
