// Addresses become byte offsets, and pointers are stored, passed and returned as integers. A backend that has to infer
// what pointers point to, as SPIR-V's does, is then left with nothing to get wrong.
#include "targets/gpu/Lowering.h"
#include "targets/gpu/Parts.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

class Flattener : public InstVisitor<Flattener, Parts> {
public:
  Flattener(Module& M, unsigned GenericSpace, bool KeepsHalves)
      : M(M), Layout(M.getDataLayout()), GenericSpace(GenericSpace), B(M.getContext()),
        Split(B, Layout, GenericSpace, KeepsHalves) {}

  void run() {
    for (Function* Old : definitions(M))
      Replacements[Old] = declareReplacement(*Old);
    for (const auto& [Old, New] : Replacements)
      rebuild(*Old, *New);
    for (Function* Old : Replacements.keys())
      Old->dropAllReferences();
    for (Function* Old : Replacements.keys())
      Old->eraseFromParent();
  }

  Parts visitInstruction(Instruction& I) {
    Instruction* Copy = I.clone();
    for (Use& Operand : Copy->operands())
      Operand.set(scalar(Operand));
    if (!I.getType()->isVoidTy())
      Copy->mutateType(Split.partTypes(I.getType()).front());
    B.Insert(Copy);
    return I.getType()->isVoidTy() ? Parts() : Parts{Copy};
  }

  Parts visitFreezeInst(FreezeInst& I) {
    return map_to_vector<2>(partsOf(I.getOperand(0)),
                            [&](Value* Part) { return GenericSpace != 0 ? Part : B.CreateFreeze(Part); });
  }

  Parts visitBinaryOperator(BinaryOperator& I) {
    if (Split.isSimple(I.getType()) && (!I.getType()->isIntegerTy(1) || I.isBitwiseLogicOp()))
      return visitInstruction(I);
    return Split.fromBits(bitsOf(I.getOperand(0)).apply(I.getOpcode(), bitsOf(I.getOperand(1))), I.getType());
  }

  Parts visitICmpInst(ICmpInst& I) {
    Type* Compared = I.getOperand(0)->getType();
    if (Split.isSimple(Compared) && !Compared->isIntegerTy(1) && !Compared->isPointerTy())
      return visitInstruction(I);
    return {bitsOf(I.getOperand(0)).compare(I.getPredicate(), bitsOf(I.getOperand(1)))};
  }

  Parts visitCastInst(CastInst& I) {
    Value* From = I.getOperand(0);
    Type* To = I.getType();
    const bool IsSigned = isa<SExtInst, SIToFPInst>(I);
    const bool IsBoolean = From->getType()->isIntegerTy(1) || To->isIntegerTy(1);
    if (isa<AddrSpaceCastInst>(I))
      return {B.CreateAddrSpaceCast(scalar(From), Split.partTypes(To).front())};
    if (Split.isSimple(From->getType()) && Split.isSimple(To) && (!IsBoolean || isa<ZExtInst, SExtInst>(I)) &&
        !isa<PtrToAddrInst>(I))
      return visitInstruction(I);
    if (isa<SIToFPInst, UIToFPInst>(I))
      return {B.CreateCast(I.getOpcode(), bitsOf(From).low(IsSigned), To)};
    if (isa<FPToSIInst, FPToUIInst>(I))
      return Split.fromBits({B, To->getIntegerBitWidth(), B.CreateCast(I.getOpcode(), scalar(From), B.getInt64Ty())},
                            To);
    return Split.fromBits(bitsOf(From).resize(Layout.getTypeSizeInBits(To), IsSigned), To);
  }

  Parts visitSelectInst(SelectInst& I) {
    return select(scalar(I.getCondition()), partsOf(I.getTrueValue()), partsOf(I.getFalseValue()));
  }

  Parts visitPHINode(PHINode& I) {
    Phis.push_back(&I);
    return map_to_vector<2>(passedTypes(I.getType()),
                            [&](Type* Part) -> Value* { return B.CreatePHI(Part, I.getNumIncomingValues()); });
  }

  Parts visitAllocaInst(AllocaInst& I) {
    const uint64_t Unit = std::min<uint64_t>(I.getAlign().value(), 8);
    const uint64_t Bytes = std::max<uint64_t>(I.getAllocationSize(Layout).value_or(TypeSize::getZero()), 1);
    return {privateMemory(B.getIntNTy(8 * Unit), divideCeil(Bytes, Unit), I.getAlign())};
  }

  Parts visitGetElementPtrInst(GetElementPtrInst& I) {
    SmallMapVector<Value*, APInt, 4> Scaled;
    APInt Fixed(64, 0);
    I.collectOffset(Layout, 64, Scaled, Fixed);
    Value* Offset = nullptr;
    for (const auto& [Index, Scale] : Scaled) {
      Value* Narrow = Split.isSimple(Index->getType()) ? scalar(Index) : bitsOf(Index).low(true);
      Value* Term = B.CreateMul(B.CreateSExt(Narrow, B.getInt64Ty()), B.getInt(Scale));
      Offset = Offset ? B.CreateAdd(Offset, Term) : Term;
    }
    Offset = Offset ? B.CreateAdd(Offset, B.getInt(Fixed)) : B.getInt(Fixed);
    return {B.CreatePtrAdd(scalar(I.getPointerOperand()), Offset, "",
                           I.isInBounds() ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none())};
  }

  Parts visitLoadInst(LoadInst& I) {
    Value* Address = scalar(I.getPointerOperand());
    if (!I.isAtomic())
      return Split.load(I.getType(), Address, I.getAlign(), I.isVolatile());
    LoadInst* Load = B.CreateAlignedLoad(passedTypes(I.getType()).front(), Address, I.getAlign());
    Load->setAtomic(I.getOrdering(), I.getSyncScopeID());
    return received(Load, I.getType());
  }

  Parts visitStoreInst(StoreInst& I) {
    Value* Address = scalar(I.getPointerOperand());
    if (I.isAtomic())
      B.CreateAlignedStore(passed(I.getValueOperand()).front(), Address, I.getAlign())
          ->setAtomic(I.getOrdering(), I.getSyncScopeID());
    else
      Split.store(partsOf(I.getValueOperand()), I.getValueOperand()->getType(), Address, I.getAlign(), I.isVolatile());
    return {};
  }

  Parts visitAtomicRMWInst(AtomicRMWInst& I) {
    return received(B.CreateAtomicRMW(I.getOperation(), scalar(I.getPointerOperand()),
                                      passed(I.getValOperand()).front(), I.getAlign(), I.getOrdering(),
                                      I.getSyncScopeID()),
                    I.getType());
  }

  Parts visitAtomicCmpXchgInst(AtomicCmpXchgInst& I) {
    Value* Swap = B.CreateAtomicCmpXchg(scalar(I.getPointerOperand()), passed(I.getCompareOperand()).front(),
                                        passed(I.getNewValOperand()).front(), I.getAlign(), I.getSuccessOrdering(),
                                        I.getFailureOrdering(), I.getSyncScopeID());
    return received({B.CreateExtractValue(Swap, 0), B.CreateExtractValue(Swap, 1)}, I.getType());
  }

  Parts visitExtractValueInst(ExtractValueInst& I) { return element(I.getAggregateOperand(), I.getIndices()); }

  Parts visitInsertValueInst(InsertValueInst& I) {
    Parts Whole = partsOf(I.getAggregateOperand());
    copy(partsOf(I.getInsertedValueOperand()), Whole.begin() + Split.elementParts(I.getType(), I.getIndices()).first);
    return Whole;
  }

  Parts visitExtractElementInst(ExtractElementInst& I) {
    Value* Index = bitsOf(I.getIndexOperand()).low();
    Parts Chosen = element(I.getVectorOperand(), 0U);
    for (const unsigned Lane : seq(1U, Splitter::elementCount(I.getVectorOperandType())))
      Chosen = select(B.CreateICmpEQ(Index, B.getInt64(Lane)), element(I.getVectorOperand(), Lane), Chosen);
    return Chosen;
  }

  Parts visitInsertElementInst(InsertElementInst& I) {
    Value* Index = bitsOf(I.getOperand(2)).low();
    Parts Lanes;
    for (const unsigned Lane : seq(Splitter::elementCount(I.getType())))
      append_range(Lanes, select(B.CreateICmpEQ(Index, B.getInt64(Lane)), partsOf(I.getOperand(1)),
                                 element(I.getOperand(0), Lane)));
    return Lanes;
  }

  Parts visitShuffleVectorInst(ShuffleVectorInst& I) {
    const unsigned Count = Splitter::elementCount(I.getOperand(0)->getType());
    Parts Lanes;
    for (const int Mask : I.getShuffleMask()) {
      const unsigned Source = std::max(Mask, 0);
      append_range(Lanes, element(I.getOperand(Source / Count), Source % Count));
    }
    return Lanes;
  }

  Parts visitCallInst(CallInst& I) {
    Function* Callee = Replacements.lookup(I.getCalledFunction());
    if (!Callee)
      return visitInstruction(I);
    SmallVector<Value*> Args;
    for (Value* Arg : I.args())
      append_range(Args, passed(Arg));
    const SmallVector<Type*> Results = passedTypes(I.getType());
    Value* Memory = Results.size() > 1 ? privateMemory(B.getInt64Ty(), Results.size(), Align(8)) : nullptr;
    if (Memory)
      Args.push_back(B.CreatePtrToInt(Memory, B.getInt64Ty()));
    CallInst* Call = B.CreateCall(Callee, Args);
    Call->setCallingConv(Callee->getCallingConv());
    if (!Memory)
      return Results.empty() ? Parts() : received(Call, I.getType());
    Parts Values;
    for (const auto [Index, Result] : enumerate(Results))
      append_range(Values, Split.load(Result, B.CreatePtrAdd(Memory, B.getInt64(8 * Index)), Align(8), false));
    return received(Values, I.getType());
  }

  Parts visitReturnInst(ReturnInst& I) {
    const Parts Values = I.getReturnValue() ? passed(I.getReturnValue()) : Parts();
    if (Values.size() == 1) {
      B.CreateRet(Values.front());
      return {};
    }
    for (const auto [Index, Each] : enumerate(Values)) {
      Value* Memory = B.CreateIntToPtr(Current->getArg(Current->arg_size() - 1), B.getPtrTy(GenericSpace));
      Split.store(Each, Each->getType(), B.CreatePtrAdd(Memory, B.getInt64(8 * Index)), Align(8), false);
    }
    B.CreateRetVoid();
    return {};
  }

private:
  SmallVector<Type*> passedTypes(Type* T) {
    return map_to_vector(Split.partTypes(T), [&](Type* Part) -> Type* {
      return Part->isPointerTy() && GenericSpace != 0 ? B.getInt64Ty() : Part;
    });
  }

  Parts passed(Value* Old) { return convert(partsOf(Old), passedTypes(Old->getType())); }
  Parts received(ArrayRef<Value*> Values, Type* T) { return convert(Values, Split.partTypes(T)); }

  Parts convert(ArrayRef<Value*> Values, ArrayRef<Type*> Types) {
    return map_to_vector<2>(zip(Values, Types),
                            [&](auto Pair) { return B.CreateBitOrPointerCast(std::get<0>(Pair), std::get<1>(Pair)); });
  }

  /// The entry point keeps its parameters. Others return several parts through memory, whose address comes last.
  Function* declareReplacement(Function& Old) {
    FunctionType* Signature = Old.getFunctionType();
    if (Old.hasLocalLinkage()) {
      SmallVector<Type*> Parameters;
      for (Type* Parameter : Signature->params())
        append_range(Parameters, passedTypes(Parameter));
      const SmallVector<Type*> Results = passedTypes(Old.getReturnType());
      if (Results.size() > 1)
        Parameters.push_back(B.getInt64Ty());
      Signature = FunctionType::get(Results.size() == 1 ? Results.front() : B.getVoidTy(), Parameters, false);
    }
    Function* New = Function::Create(Signature, Old.getLinkage(), "", M);
    New->takeName(&Old);
    New->setCallingConv(Old.getCallingConv());
    New->setAttributes(Old.getAttributes());
    if (Old.hasLocalLinkage())
      New->setAttributes(AttributeList::get(M.getContext(), Old.getAttributes().getFnAttrs(), {}, {}));
    New->removeFnAttr(Attribute::Memory);
    New->removeFnAttr(Attribute::AllocSize);
    New->removeFnAttr(Attribute::AllocKind);
    New->copyMetadata(&Old, 0);
    Old.clearMetadata();
    return New;
  }

  Value* toGeneric(Value* Pointer) {
    return Pointer->getType()->getPointerAddressSpace() == 0 && GenericSpace != 0
               ? B.Insert(new AddrSpaceCastInst(Pointer, B.getPtrTy(GenericSpace)))
               : Pointer;
  }

  Value* privateMemory(Type* Unit, uint64_t Count, Align Alignment) {
    return toGeneric(createAlloca(*Current, ArrayType::get(Unit, Count), Alignment));
  }

  Parts constantParts(Constant& C) {
    Type* T = C.getType();
    if (C.isNullValue() || isa<UndefValue>(C))
      return map_to_vector<2>(Split.partTypes(T), [&](Type* Part) -> Value* {
        return Part->isPointerTy() && GenericSpace != 0 ? B.Insert(new IntToPtrInst(B.getInt64(0), Part))
                                                        : static_cast<Value*>(Constant::getNullValue(Part));
      });
    if (auto* Expression = dyn_cast<ConstantExpr>(&C)) {
      Instruction* Temporary = Expression->getAsInstruction();
      Temporary->insertBefore(Scratch->begin());
      return visit(*Temporary);
    }
    if (Split.isSimple(T))
      return {&C};
    if (Splitter::elementCount(T) == 0)
      return Parts(Limbs::constant(B, isa<ConstantFP>(C) ? cast<ConstantFP>(C).getValueAPF().bitcastToAPInt()
                                                         : C.getUniqueInteger())
                       .values());
    Parts Elements;
    for (const unsigned Index : seq(Splitter::elementCount(T)))
      append_range(Elements, constantParts(*C.getAggregateElement(Index)));
    return Elements;
  }

  Parts partsOf(Value* Old) {
    if (auto* C = dyn_cast<Constant>(Old))
      return constantParts(*C);
    const auto Known = Values.find(Old);
    return Known != Values.end() ? Known->second : Parts{Old};
  }

  Value* scalar(Value* Old) { return partsOf(Old).front(); }
  Limbs bitsOf(Value* Old) { return Split.toBits(partsOf(Old), Old->getType()); }

  Parts element(Value* Whole, ArrayRef<unsigned> Indices) {
    const auto [First, Count] = Split.elementParts(Whole->getType(), Indices);
    return Parts(ArrayRef(partsOf(Whole)).slice(First, Count));
  }

  Parts select(Value* Condition, const Parts& IfTrue, const Parts& IfFalse) {
    if (const auto* Known = dyn_cast<ConstantInt>(Condition))
      return Known->isOne() ? IfTrue : IfFalse;
    return map_to_vector<2>(zip(IfTrue, IfFalse), [&](auto Pair) {
      const auto [Left, Right] = Pair;
      Type* Passed = passedTypes(Left->getType()).front();
      return B.CreateBitOrPointerCast(
          B.CreateSelect(Condition, B.CreateBitOrPointerCast(Left, Passed), B.CreateBitOrPointerCast(Right, Passed)),
          Left->getType());
    });
  }

  void rebuild(Function& Old, Function& New) {
    Current = &New;
    Scratch = &Old.getEntryBlock();
    Values.clear();
    removeUnreachableBlocks(Old);
    const ReversePostOrderTraversal<Function*> Order(&Old);
    for (BasicBlock* Block : Order)
      Values[Block] = {BasicBlock::Create(M.getContext(), "", &New)};
    B.SetInsertPoint(&New.getEntryBlock());
    B.SetCurrentDebugLocation({});
    Argument* Next = New.arg_begin();
    for (Argument& Parameter : Old.args()) {
      const size_t Count = Split.partTypes(Parameter.getType()).size();
      const Parts Given = map_to_vector<2>(seq(Count), [&](size_t) -> Value* { return Next++; });
      Values[&Parameter] =
          Old.hasLocalLinkage() ? received(Given, Parameter.getType()) : Parts{toGeneric(Given.front())};
    }

    DenseMap<PHINode*, Parts> NewPhis;
    for (BasicBlock* Block : Order) {
      B.SetInsertPoint(cast<BasicBlock>(scalar(Block)));
      for (PHINode& Phi : Block->phis())
        NewPhis[&Phi] = visit(Phi);
      for (Instruction& I : *Block) {
        B.SetCurrentDebugLocation(I.getDebugLoc());
        Parts Result = isa<PHINode>(I) ? received(NewPhis[cast<PHINode>(&I)], I.getType()) : visit(I);
        Values[&I] = std::move(Result);
      }
    }
    for (PHINode* Phi : std::exchange(Phis, {}))
      completePhi(*Phi, NewPhis[Phi]);
  }

  void completePhi(PHINode& Old, const Parts& New) {
    DenseMap<BasicBlock*, Parts> ByBlock;
    for (const auto [Incoming, OldBlock] : zip(Old.incoming_values(), Old.blocks())) {
      auto* Block = cast<BasicBlock>(scalar(OldBlock));
      B.SetInsertPoint(Block->getTerminator());
      if (!ByBlock.contains(Block))
        ByBlock[Block] = passed(Incoming);
      for (const auto [Phi, Part] : zip(New, ByBlock[Block]))
        cast<PHINode>(Phi)->addIncoming(Part, Block);
    }
  }

  Module& M;
  const DataLayout& Layout;
  unsigned GenericSpace;
  Builder B;
  Splitter Split;
  MapVector<Function*, Function*> Replacements;
  Function* Current = nullptr;
  BasicBlock* Scratch = nullptr; ///< Of the old function, to hold constant expressions as instructions.
  DenseMap<Value*, Parts> Values;
  SmallVector<PHINode*> Phis;
};

} // namespace

void flatten(Module& M, unsigned GenericSpace, bool KeepsHalves) { Flattener(M, GenericSpace, KeepsHalves).run(); }

} // namespace reach
