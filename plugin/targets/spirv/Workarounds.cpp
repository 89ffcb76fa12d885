#include "targets/spirv/Workarounds.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace reach::spirv {
namespace {

/// PoCL 7 can read an index that wraps round as if it did not.
bool hasRemainder(const Value* Index, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 6;
  const auto* I = dyn_cast<Instruction>(Index);
  if (!isa_and_present<BinaryOperator, CastInst>(I) || Depth == MaxDepth)
    return false;
  return is_contained({Instruction::URem, Instruction::SRem}, I->getOpcode()) ||
         any_of(I->operand_values(), [&](const Value* Each) { return hasRemainder(Each, Depth + 1); });
}

Value* addOffset(Builder& B, Value* Address, Value* Offset) {
  using namespace PatternMatch;
  Value* Index = nullptr;
  Value* Rest = nullptr;
  Value* Term = nullptr;
  uint64_t Size = 0;
  if (match(Offset, m_c_Add(m_Value(Rest), m_CombineAnd(m_Value(Term), m_Mul(m_Value(), m_ConstantInt())))))
    return addOffset(B, addOffset(B, Address, Term), Rest);
  if (match(Offset, m_Add(m_Value(Rest), m_CombineAnd(m_Value(Term), m_ConstantInt()))))
    return B.CreatePtrAdd(addOffset(B, Address, Rest), Term);
  if (match(Offset, m_Mul(m_Value(Index), m_ConstantInt(Size))) && is_contained({2U, 4U, 8U}, Size) &&
      !hasRemainder(Index))
    return B.CreateGEP(B.getIntNTy(8 * Size), Address, Index);
  return B.CreatePtrAdd(Address, Offset);
}

} // namespace

void mergeIntegerCasts(Function& F) {
  for (BasicBlock* Block : ReversePostOrderTraversal<Function*>(&F)) {
    for (Instruction& Outer : make_early_inc_range(*Block)) {
      auto* Inner = isa<TruncInst, ZExtInst, SExtInst>(Outer) ? dyn_cast<CastInst>(Outer.getOperand(0)) : nullptr;
      if (!isa_and_present<TruncInst, ZExtInst, SExtInst>(Inner))
        continue;
      Builder B(&Outer);
      Type* Result = Outer.getType();
      const unsigned Bits = Result->getIntegerBitWidth();
      const unsigned Between = Inner->getType()->getIntegerBitWidth();
      const auto Resize = [&] { return B.CreateIntCast(Inner->getOperand(0), Result, isa<SExtInst>(Inner)); };
      if (isa<TruncInst>(Inner) && isa<SExtInst>(Outer))
        replace(Outer, B.CreateAShr(B.CreateShl(Resize(), Bits - Between), Bits - Between));
      else if (!isa<ZExtInst>(Inner) && isa<ZExtInst>(Outer))
        replace(Outer, B.CreateAnd(Resize(), APInt::getLowBitsSet(Bits, Between)));
      else
        replace(Outer, Resize());
    }
  }
}

void stepByElements(Function& F) {
  for (GetElementPtrInst* Step : collect<GetElementPtrInst>(F)) {
    if (Builder B(Step); Step->getSourceElementType()->isIntegerTy(8) && isa<BinaryOperator>(Step->getOperand(1)))
      replace(*Step, addOffset(B, Step->getPointerOperand(), Step->getOperand(1)));
  }
}

void keepLaggingValuesInMemory(Function& F) {
  const LoopInfo Loops{DominatorTree(F)};
  for (const Loop* Each : Loops.getLoopsInPreorder()) {
    for (PHINode& Phi : Each->getHeader()->phis()) {
      const auto IsOutside = [&](const User* U) { return !Each->contains(cast<Instruction>(U)); };
      if (!Each->isInnermost() || !all_of(Phi.users(), IsOutside) || Phi.getType()->isIntegerTy(1) ||
          Phi.getType()->isPointerTy())
        continue;
      AllocaInst* Slot = createAlloca(F, Phi.getType());
      Builder B(&*Each->getHeader()->getFirstInsertionPt());
      LoadInst* Copy = B.CreateLoad(Phi.getType(), Slot, /*isVolatile=*/true);
      Phi.replaceAllUsesWith(Copy);
      Builder(Copy).CreateStore(&Phi, Slot, /*isVolatile=*/true);
    }
  }
}

void keepIntricateKernelScalar(Function& Kernel) {
  constexpr size_t MaxLoops = 4;
  size_t Loops = 0;
  bool HasVariables = false;
  for (Function* F : definitions(*Kernel.getParent())) {
    Loops += LoopInfo(DominatorTree(*F)).getLoopsInPreorder().size();
    HasVariables |= !collect<AllocaInst>(*F).empty();
  }
  if (Loops <= MaxLoops && !HasVariables)
    return;
  // The hint says that the kernel has been vectorised by hand.
  Builder B(Kernel.getContext());
  Kernel.setMetadata(
      "vec_type_hint",
      MDNode::get(B.getContext(), {ConstantAsMetadata::get(PoisonValue::get(FixedVectorType::get(B.getFloatTy(), 4))),
                                   ConstantAsMetadata::get(B.getInt32(0))}));
}

} // namespace reach::spirv
