#include "extract/Dispatch.h"

#include "extract/TypeInfo.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace reach {
namespace {

constexpr auto Unknown = format::failure_kind::unknown_callee;

/// Whether the type-based alias information says that this loads a vtable pointer. Nothing if there is none, at -O0.
std::optional<bool> isTaggedAsVtablePointer(const LoadInst& Load) {
  const MDNode* Tag = Load.getMetadata(LLVMContext::MD_tbaa);
  return Tag ? std::optional(Tag->isTBAAVtableAccess()) : std::nullopt;
}

bool couldBeCalledBy(const Function& F, const CallBase& Call) {
  if (F.getFunctionType() != Call.getFunctionType())
    return false;
  return all_of(seq(F.arg_size()), [&](unsigned Index) {
    return F.hasParamAttribute(Index, Attribute::StructRet) ==
           Call.getAttributes().hasParamAttr(Index, Attribute::StructRet);
  });
}

} // namespace

void Dispatcher::lowerVirtualFunctionLoad(LoadInst& Load, Value& Vtable, Value& Distance, Metadata* Type,
                                          bool IsMemberPointer) {
  Builder B(&Load);
  Value* Result = Constant::getNullValue(Load.getType());
  for (const auto& [Point, TypedDistance] : Source.slotsOfType(Type)) {
    const int64_t Wanted = IsMemberPointer ? TypedDistance : cast<ConstantInt>(Distance).getSExtValue();
    auto* Entry = dyn_cast_or_null<GlobalValue>(Point.slot(Wanted));
    auto* Callee = Entry ? dyn_cast<Function>(&Source.resolve(*Entry)) : nullptr;
    if (!Callee)
      continue;
    // Only the call that follows sees this value, so it need not be the host's.
    Constant* StandIn = syntheticAddress(B.getContext(), ("virtual " + Callee->getName()).str());
    VirtualFunctions[StandIn] = Callee;
    VtablesWith[Callee].push_back(Point.Vtable);
    Value* Matches = B.CreateAnd(B.CreateICmpEQ(&Vtable, Clones.address(*Point.Vtable, Point.Offset)),
                                 B.CreateICmpEQ(&Distance, B.getInt64(Wanted)));
    Result = B.CreateSelect(Matches, StandIn, Result);
  }
  replace(Load, Result);
}

/// Clang tests the vtable pointer of a virtual call, and the slot's address for a pointer to a member function.
void Dispatcher::lowerVirtualFunctionLoads(CallBase& TypeTest) {
  Metadata* Type = cast<MetadataAsValue>(TypeTest.getArgOperand(1))->getMetadata();
  auto* Slot = dyn_cast<GetElementPtrInst>(TypeTest.getArgOperand(0));
  Value* Vtable = Slot ? Slot->getPointerOperand() : TypeTest.getArgOperand(0);
  replace(TypeTest, ConstantInt::getTrue(TypeTest.getContext()));

  for (User* Each : to_vector(Vtable->users())) {
    auto* Step = dyn_cast<GetElementPtrInst>(Each);
    APInt Offset(64, 0);
    if (!Step || (!Slot && (!Step->accumulateConstantOffset(Step->getDataLayout(), Offset) || Offset.isNegative())))
      continue;
    Value* Distance = Slot ? Step->getOperand(1) : ConstantInt::get(Step->getContext(), Offset);
    for (User* Access : to_vector(Step->users())) {
      if (auto* Load = dyn_cast<LoadInst>(Access))
        lowerVirtualFunctionLoad(*Load, *Vtable, *Distance, Type, Slot != nullptr);
    }
  }
}

/// Handles a load from before an address point: a virtual base's offset, the offset to the top, or the type_info.
void Dispatcher::lowerVtableDataLoad(LoadInst& Load) {
  auto* Step = dyn_cast<GetElementPtrInst>(Load.getPointerOperand());
  auto* Vtable = Step ? dyn_cast<LoadInst>(Step->getPointerOperand()) : nullptr;
  APInt Offset(64, 0);
  if (!Vtable || !Step->accumulateConstantOffset(Load.getDataLayout(), Offset) || !Offset.isNegative() ||
      !(Load.getType()->isPointerTy() || Load.getType()->isIntegerTy(64)))
    return;
  // Clang reloads a variable for each use, so only its own code moves the very pointer that it found the vtable
  // through.
  Value* Object = Vtable->getPointerOperand();
  const auto MovesObject = [&](User* Each) {
    auto* Move =
        dyn_cast<GetElementPtrInst>(Each->hasOneUser() && isa<BinaryOperator>(Each) ? Each->user_back() : Each);
    return Move && Move->getPointerOperand() == Object;
  };
  const bool IsCertain = isTaggedAsVtablePointer(*Vtable).value_or(any_of(Load.users(), MovesObject));
  const bool MayBeTypeId = !isTaggedAsVtablePointer(*Vtable).has_value() && Load.getType()->isPointerTy() &&
                           Offset.getSExtValue() == -8 && isa<LoadInst, CallBase, PHINode>(Object);
  if (!IsCertain && !MayBeTypeId)
    return;

  Builder B(&Load);
  Value* Result = Constant::getNullValue(Load.getType());
  Value* IsUnknown = B.getTrue();
  for (const AddressPoint& Point : Source.addressPoints()) {
    Constant* Slot = Point.slot(Offset.getSExtValue());
    if (!Slot || isa<GlobalValue>(Slot) != Load.getType()->isPointerTy())
      continue;
    Value* Matches = B.CreateICmpEQ(Vtable, Clones.address(*Point.Vtable, Point.Offset));
    Result = B.CreateSelect(Matches, B.CreateBitOrPointerCast(Clones.constant(*Slot), Load.getType()), Result);
    IsUnknown = B.CreateAnd(B.CreateNot(Matches), IsUnknown);
  }
  if (IsCertain) {
    failIf(IsUnknown, Load, Unknown);
    replace(Load, Result);
    return;
  }
  BasicBlock* Known = Load.getParent();
  Instruction* Otherwise = SplitBlockAndInsertIfThen(IsUnknown, Load.getIterator(), false);
  PHINode* Either = Builder(&Load).CreatePHI(Load.getType(), 2);
  Load.replaceAllUsesWith(Either);
  Load.moveBefore(Otherwise->getIterator());
  Either->addIncoming(Result, Known);
  Either->addIncoming(&Load, Load.getParent());
}

void Dispatcher::lowerDynamicCast(CallBase& Cast) {
  GlobalValue* From = Clones.sourceOf(Cast.getArgOperand(1));
  GlobalValue* To = Clones.sourceOf(Cast.getArgOperand(2));
  if (!From || !To)
    return;
  Builder B(&Cast);
  Value* Object = Cast.getArgOperand(0);
  Value* Vtable = B.CreateLoad(B.getPtrTy(), Object);
  Value* Result = Constant::getNullValue(Cast.getType());
  Value* IsUnknown = B.getTrue();
  for (const AddressPoint& Point : Source.addressPoints()) {
    if (!canBe(Source, Point, *From))
      continue;
    Value* Matches = B.CreateICmpEQ(Vtable, Clones.address(*Point.Vtable, Point.Offset));
    IsUnknown = B.CreateAnd(B.CreateNot(Matches), IsUnknown);
    if (const std::optional<int64_t> Distance = castDistance(Source, Point, *From, *To))
      Result = B.CreateSelect(Matches, B.CreatePtrAdd(Object, B.getInt64(*Distance)), Result);
  }
  failIf(IsUnknown, Cast, Unknown);
  replace(Cast, Result);
}

SmallVector<Dispatcher::Candidate> Dispatcher::candidatesOf(CallBase& Call) {
  SmallVector<Candidate> Found;
  SmallSetVector<Value*, 8> Values;
  Values.insert(Call.getCalledOperand());
  bool IsAnyPointer = false;
  for (size_t Next = 0; Next < Values.size(); ++Next) {
    Value* V = Values[Next];
    if (auto* Phi = dyn_cast<PHINode>(V))
      Values.insert_range(Phi->incoming_values());
    else if (auto* Select = dyn_cast<SelectInst>(V))
      Values.insert_range(drop_begin(Select->operands()));
    else if (Function* Virtual = VirtualFunctions.lookup(V))
      Found.push_back({cast<Constant>(V), Virtual});
    else
      IsAnyPointer |= !isa<ConstantPointerNull>(V);
  }
  if (IsAnyPointer) {
    for (Function* F : Source.addressTakenFunctions()) {
      if (couldBeCalledBy(*F, Call))
        Found.push_back({Clones.address(*F), F});
    }
  }
  erase_if(Found, [&](const Candidate& Each) { return Each.Callee->getFunctionType() != Call.getFunctionType(); });
  return Found;
}

void Dispatcher::lowerIndirectCall(CallBase& Call) {
  const SmallVector<Candidate> Candidates = candidatesOf(Call);
  Function& F = *Call.getFunction();
  BasicBlock* Test = Call.getParent();
  BasicBlock* Original = Test->splitBasicBlock(&Call);
  auto* Invoke = dyn_cast<InvokeInst>(&Call);
  BasicBlock* Join =
      Invoke ? SplitEdge(Original, Invoke->getNormalDest()) : Original->splitBasicBlock(Call.getNextNode());
  Test->getTerminator()->eraseFromParent();

  Builder B(Join, Join->begin());
  PHINode* Result = Call.getType()->isVoidTy() ? nullptr : B.CreatePHI(Call.getType(), Candidates.size());
  if (Result)
    Call.replaceAllUsesWith(Result);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  for (const auto& [Address, Callee] : Candidates) {
    auto* Match = BasicBlock::Create(F.getContext(), "", &F, Original);
    auto* Next = BasicBlock::Create(F.getContext(), "", &F, Original);
    B.SetInsertPoint(Test);
    B.CreateCondBr(B.CreateICmpEQ(Call.getCalledOperand(), Address), Match, Next);
    B.SetInsertPoint(Match);
    auto* Direct = B.Insert(cast<CallBase>(Call.clone()));
    Direct->setCalledOperand(&Clones.callee(*Callee));
    if (Invoke) {
      for (PHINode& Phi : Invoke->getUnwindDest()->phis())
        Phi.addIncoming(Phi.getIncomingValueForBlock(Original), Match);
    } else {
      B.CreateBr(Join);
    }
    if (Result)
      Result->addIncoming(Direct, Match);
    Calls.emplace_back(Direct, Callee);
    Test = Next;
  }
  B.SetInsertPoint(Test);
  createFailure(B, Unknown);
  if (Result)
    Result->addIncoming(PoisonValue::get(Result->getType()), Original);
  DeleteDeadBlock(Original, nullptr, /*KeepOneInputPHIs=*/true);
}

void Dispatcher::run(Function& F) {
  for (LoadInst* Load : collect<LoadInst>(F))
    lowerVtableDataLoad(*Load);
  for (CallBase* Call : collect<CallBase>(F)) {
    const Intrinsic::ID Id = Call->getIntrinsicID();
    if (Id == Intrinsic::type_test || Id == Intrinsic::public_type_test) {
      lowerVirtualFunctionLoads(*Call);
    } else if (calleeName(*Call) == "__dynamic_cast") {
      lowerDynamicCast(*Call);
    } else if (calleeName(*Call) == "__cxa_throw") {
      // lowerExceptions makes a direct call of this destructor.
      if (auto* Destructor = dyn_cast_or_null<Function>(Clones.sourceOf(Call->getArgOperand(2))))
        Call->setArgOperand(2, &Clones.callee(*Destructor));
    }
  }
  for (CallBase* Call : collect<CallBase>(F)) {
    if (!Call->isInlineAsm() && !isa<Function>(Call->getCalledOperand()))
      lowerIndirectCall(*Call);
  }
}

void Dispatcher::markOptionalCalls() {
  const auto IsNamed = [&](const GlobalValue* Global) { return Clones.isNamedOnDevice(Global); };
  for (const auto& [Call, Callee] : Calls) {
    if (Call && !IsNamed(Callee) && none_of(VtablesWith.lookup(Callee), IsNamed))
      cast<Instruction>(Call)->setMetadata(names::OptionalCallMetadata, MDNode::get(Callee->getContext(), {}));
  }
  Calls.clear();
}

} // namespace reach
