#include "support/IR.h"
#include "targets/gpu/Lowering.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace reach {
namespace {

/// Whether every data layout gives it the same size and offsets.
bool isLaidOutAlike(Type* T) {
  if (T->isArrayTy())
    return isLaidOutAlike(T->getArrayElementType());
  return T->isFloatTy() || T->isDoubleTy() || T->isPointerTy() ||
         (T->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, T->getIntegerBitWidth()));
}

void freezeOffset(GetElementPtrInst& Step) {
  if (isLaidOutAlike(Step.getSourceElementType()))
    return;
  const DataLayout& Layout = Step.getDataLayout();
  Builder B(&Step);
  Value* Address = Step.getPointerOperand();
  const GEPNoWrapFlags Flags = Step.getNoWrapFlags();
  for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index) {
    if (StructType* Record = Index.getStructTypeOrNull()) {
      const uint64_t Field = cast<Constant>(Index.getOperand())->getUniqueInteger().getZExtValue();
      Address = B.CreatePtrAdd(Address, B.getInt64(Layout.getStructLayout(Record)->getElementOffset(Field)), "", Flags);
    } else {
      Address = B.CreateGEP(ArrayType::get(B.getInt8Ty(), Index.getSequentialElementStride(Layout)), Address,
                            Index.getOperand(), "", Flags);
    }
  }
  replace(Step, Address);
}

/// As an array of the widest integers that its size and alignment allow.
void freezeConstant(GlobalVariable& Variable) {
  const DataLayout& Layout = Variable.getDataLayout();
  const Align Alignment = Layout.getPreferredAlign(&Variable);
  const uint64_t Unit = std::min<uint64_t>(Alignment.value(), 8);
  std::string Bytes = bytesOf(*Variable.getInitializer(), Layout);
  Bytes.resize(alignTo(std::max<uint64_t>(Layout.getTypeAllocSize(Variable.getValueType()), 1), Unit));
  Variable.replaceInitializer(
      ConstantDataArray::getRaw(Bytes, Bytes.size() / Unit, Type::getIntNTy(Variable.getContext(), Unit * 8)));
  Variable.setAlignment(Alignment);
}

} // namespace

void freezeLayout(Module& M) {
  const SmallVector<Constant*> Globals(make_pointer_range(M.globals()));
  convertUsersOfConstantsToInstructions(Globals);
  for (GlobalVariable& Variable : M.globals()) {
    if (Variable.hasInitializer() && Variable.isConstant())
      freezeConstant(Variable);
  }
  for (Function* F : definitions(M)) {
    for (Argument& Parameter : F->args())
      Parameter.removeAttr(Attribute::StructRet);
    for (Instruction* I : collect(*F)) {
      if (auto* Step = dyn_cast<GetElementPtrInst>(I)) {
        freezeOffset(*Step);
      } else if (auto* Variable = dyn_cast<AllocaInst>(I);
                 Variable && (!isLaidOutAlike(Variable->getAllocatedType()) || Variable->isArrayAllocation())) {
        const uint64_t Bytes = Variable->getAllocationSize(M.getDataLayout()).value_or(TypeSize::getZero());
        Variable->setAllocatedType(ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes));
        Variable->setOperand(0, ConstantInt::get(Variable->getArraySize()->getType(), 1));
      } else if (auto* Call = dyn_cast<CallBase>(I)) {
        for (const unsigned Index : seq(Call->arg_size()))
          Call->removeParamAttr(Index, Attribute::StructRet);
      }
    }
  }
}

} // namespace reach
