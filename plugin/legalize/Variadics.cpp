// Clang has expanded each va_arg for x86-64: it takes from the saved registers while any are left, and then from the
// stack. So a va_list that starts with no registers left reads everything from a buffer laid out like that stack.
#include "legalize/Legalize.h"
#include "support/IR.h"

using namespace llvm;

namespace reach {
namespace {

constexpr uint32_t EndOfIntegerRegisters = 48;
constexpr uint32_t EndOfVectorRegisters = 176;
constexpr uint64_t VaListBytes = 24;
constexpr Align SlotAlignment = Align::Constant<8>();

void lowerVaIntrinsics(Function& F, Value* Buffer) {
  for (IntrinsicInst* Call : collect<IntrinsicInst>(F)) {
    Builder B(Call);
    if (isa<VAStartInst>(Call)) {
      Value* List = Call->getArgOperand(0);
      B.CreateStore(B.getInt32(EndOfIntegerRegisters), List);
      B.CreateStore(B.getInt32(EndOfVectorRegisters), B.CreatePtrAdd(List, B.getInt64(4)));
      B.CreateStore(Buffer, B.CreatePtrAdd(List, B.getInt64(8)));
      B.CreateStore(Buffer, B.CreatePtrAdd(List, B.getInt64(16)));
    } else if (isa<VACopyInst>(Call)) {
      B.CreateMemCpy(Call->getArgOperand(0), SlotAlignment, Call->getArgOperand(1), SlotAlignment, VaListBytes);
    } else if (!isa<VAEndInst>(Call)) {
      continue;
    }
    Call->eraseFromParent();
  }
}

Value* packArguments(CallBase& Call) {
  const DataLayout& Layout = Call.getDataLayout();
  AllocaInst* Buffer = createByteAlloca(*Call.getFunction(), 0, Align(16));
  Builder B(&Call);
  uint64_t Offset = 0;
  for (unsigned Index = Call.getFunctionType()->getNumParams(); Index < Call.arg_size(); ++Index) {
    Value* Arg = Call.getArgOperand(Index);
    Type* InMemory = Call.getParamByValType(Index);
    Type* Passed = InMemory ? InMemory : Arg->getType();
    const Align Alignment =
        std::max(SlotAlignment, InMemory ? Call.getParamAlign(Index).valueOrOne() : Layout.getABITypeAlign(Passed));
    Buffer->setAlignment(std::max(Buffer->getAlign(), Alignment));
    Offset = alignTo(Offset, Alignment);
    Value* Slot = B.CreatePtrAdd(Buffer, B.getInt64(Offset));
    if (InMemory)
      B.CreateMemCpy(Slot, Alignment, Arg, std::nullopt, Layout.getTypeAllocSize(Passed));
    else
      B.CreateAlignedStore(Arg, Slot, Alignment);
    Offset += Layout.getTypeAllocSize(Passed);
  }
  Buffer->setAllocatedType(ArrayType::get(B.getInt8Ty(), alignTo(Offset + 1, SlotAlignment)));
  return Buffer;
}

} // namespace

void lowerVariadics(Module& M) {
  for (Function* F : definitions(M)) {
    if (!F->isVarArg()) {
      lowerVaIntrinsics(*F, nullptr);
      continue;
    }
    Function* Fixed = withExtraParameters(*F, {PointerType::get(M.getContext(), 0)});
    lowerVaIntrinsics(*Fixed, Fixed->getArg(Fixed->arg_size() - 1));
    for (CallBase* Call : callsTo(*F)) {
      if (Call->getFunctionType() != F->getFunctionType())
        continue;
      SmallVector<Value*> Args(Call->arg_begin(), Call->arg_begin() + F->arg_size());
      Args.push_back(packArguments(*Call));
      redirect(*Call, *Fixed, Args);
    }
    F->replaceAllUsesWith(Fixed);
    F->eraseFromParent();
  }
}

} // namespace reach
