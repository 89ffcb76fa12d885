#include "support/IR.h"

#include "support/Names.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

void insertFailureCall(Builder& B, format::failure_kind Kind, Value* Type, Value* Message) {
  CallInst* Call = callByName(B, names::Fail, B.getVoidTy(), {createSite(B, Kind, Type, Message)});
  Call->getCalledFunction()->setDoesNotReturn();
}

} // namespace

SmallVector<Function*> definitions(Module& M) {
  SmallVector<Function*> Found;
  for (Function& F : M) {
    if (!F.isDeclaration())
      Found.push_back(&F);
  }
  return Found;
}

SmallVector<CallBase*> callsTo(Function& Callee) {
  SmallVector<CallBase*> Calls;
  for (Use& Each : Callee.uses()) {
    if (auto* Call = dyn_cast<CallBase>(Each.getUser()); Call && Call->isCallee(&Each))
      Calls.push_back(Call);
  }
  std::ranges::reverse(Calls); // Uses are listed newest first.
  return Calls;
}

SmallVector<CallBase*> callsTo(Module& M, StringRef Name) {
  Function* Callee = M.getFunction(Name);
  return Callee ? callsTo(*Callee) : SmallVector<CallBase*>();
}

StringRef calleeName(const Value& V) {
  const auto* Call = dyn_cast<CallBase>(&V);
  return Call && Call->getCalledFunction() ? Call->getCalledFunction()->getName() : "";
}

bool isUsed(const Module& M, StringRef Name) {
  const GlobalValue* Global = M.getNamedValue(Name);
  return Global && !Global->hasZeroLiveUses();
}

CallInst* callByName(Builder& B, StringRef Name, Type* Result, ArrayRef<Value*> Args) {
  const auto Parameters = map_to_vector(Args, [](Value* Arg) { return Arg->getType(); });
  Module& M = *B.GetInsertBlock()->getModule();
  CallInst* Call = B.CreateCall(M.getOrInsertFunction(Name, FunctionType::get(Result, Parameters, false)), Args);
  if (const Function* Callee = Call->getCalledFunction())
    Call->setCallingConv(Callee->getCallingConv());
  return Call;
}

void replace(Instruction& Old, Value* New) {
  Instruction* Plain = &Old;
  if (auto* Invoke = dyn_cast<InvokeInst>(&Old))
    Plain = changeToCall(Invoke);
  if (!Plain->use_empty())
    Plain->replaceAllUsesWith(New);
  Plain->eraseFromParent();
}

void replaceCalls(Module& M, StringRef Name, function_ref<Value*(Builder&, CallBase&)> Lower) {
  for (CallBase* Call : callsTo(M, Name)) {
    Builder B(Call);
    replace(*Call, Lower(B, *Call));
  }
}

void addCallers(FunctionSet& Functions) {
  for (size_t Next = 0; Next < Functions.size(); ++Next) {
    for (CallBase* Call : callsTo(*Functions[Next]))
      Functions.insert(Call->getFunction());
  }
}

FunctionSet functionsUsing(GlobalValue& Global) {
  convertUsersOfConstantsToInstructions(&Global);
  FunctionSet Functions;
  for (User* Each : Global.users()) {
    if (auto* I = dyn_cast<Instruction>(Each))
      Functions.insert(I->getFunction());
  }
  return Functions;
}

Function* withExtraParameters(Function& Old, ArrayRef<Type*> Extra) {
  SmallVector<Type*> Parameters(Old.getFunctionType()->params());
  append_range(Parameters, Extra);
  Function* New = Function::Create(FunctionType::get(Old.getReturnType(), Parameters, false), Old.getLinkage(), "");
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->takeName(&Old);
  New->setSubprogram(Old.getSubprogram());
  Old.setSubprogram(nullptr);
  New->splice(New->begin(), &Old);
  for (auto [From, To] : zip(Old.args(), New->args()))
    From.replaceAllUsesWith(&To);
  return New;
}

CallBase* redirect(CallBase& Old, Function& Callee, ArrayRef<Value*> Args) {
  Builder B(&Old);
  CallBase* New = nullptr;
  if (auto* Invoke = dyn_cast<InvokeInst>(&Old))
    New = B.CreateInvoke(&Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Args);
  else
    New = B.CreateCall(&Callee, Args);
  New->setCallingConv(Callee.getCallingConv());
  New->copyMetadata(Old, {LLVMContext::MD_dbg, Old.getContext().getMDKindID(names::OptionalCallMetadata)});
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
  return New;
}

AllocaInst* createAlloca(Function& F, Type* Type, MaybeAlign Alignment) {
  Builder B(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst* Alloca = B.CreateAlloca(Type);
  Alloca->setAlignment(Alignment.value_or(Alloca->getAlign()));
  return Alloca;
}

AllocaInst* createByteAlloca(Function& F, uint64_t Bytes, Align Alignment) {
  return createAlloca(F, ArrayType::get(Type::getInt8Ty(F.getContext()), Bytes), Alignment);
}

Instruction* insertionPointFor(Use& Operand) {
  auto* Phi = dyn_cast<PHINode>(Operand.getUser());
  return Phi ? Phi->getIncomingBlock(Operand)->getTerminator() : cast<Instruction>(Operand.getUser());
}

void rebuildOperand(Use& Operand, function_ref<Value*(Builder&)> Build) {
  Builder B(insertionPointFor(Operand));
  Value* New = Build(B);
  // A phi must have one value for all the edges from a block.
  if (auto* Phi = dyn_cast<PHINode>(Operand.getUser()))
    Phi->setIncomingValueForBlock(Phi->getIncomingBlock(Operand), New);
  else
    Operand.set(New);
}

void relocateAlloca(AllocaInst& Alloca, function_ref<Value*(Builder&)> Address) {
  while (!Alloca.use_empty()) {
    Use& Operand = *Alloca.use_begin();
    if (auto* Marker = dyn_cast<LifetimeIntrinsic>(Operand.getUser()))
      Marker->eraseFromParent();
    else
      rebuildOperand(Operand, Address);
  }
  Alloca.eraseFromParent();
}

LoadInst* loadInvariant(Builder& B, Type* Type, Value* Base, uint64_t Offset) {
  LoadInst* Load = B.CreateLoad(Type, B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Base, Offset));
  Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(B.getContext(), {}));
  return Load;
}

void createEarlyReturn(Builder& B) {
  Type* Result = B.GetInsertBlock()->getParent()->getReturnType();
  if (Result->isVoidTy())
    B.CreateRetVoid();
  else
    B.CreateRet(Constant::getNullValue(Result));
}

void allowEarlyReturn(Function& F) {
  const auto Weaken = [&](auto& Callable) {
    AttributeList Attributes =
        Callable.getAttributes().removeAttributesAtIndex(F.getContext(), AttributeList::ReturnIndex);
    for (const Attribute::AttrKind Kind : {Attribute::NoReturn, Attribute::Memory, Attribute::Speculatable})
      Attributes = Attributes.removeFnAttribute(F.getContext(), Kind);
    for (unsigned Index = 0; Index < F.arg_size(); ++Index) {
      for (const Attribute::AttrKind Kind : {Attribute::Returned, Attribute::Initializes})
        Attributes = Attributes.removeParamAttribute(F.getContext(), Index, Kind);
    }
    Callable.setAttributes(Attributes);
  };
  Weaken(F);
  for (CallBase* Call : callsTo(F)) {
    Weaken(*Call);
    Call->dropPoisonGeneratingAnnotations();
  }
}

SmallVector<BasicBlock*> liveInto(Instruction& Value, const SmallPtrSetImpl<BasicBlock*>& Targets) {
  SmallSetVector<BasicBlock*, 16> Live;
  const auto Add = [&](BasicBlock* Block) {
    if (Block != Value.getParent())
      Live.insert(Block);
  };
  for (Use& Each : Value.uses())
    Add(insertionPointFor(Each)->getParent());
  for (size_t Next = 0; Next < Live.size(); ++Next)
    for_each(predecessors(Live[Next]), Add);
  return filter_to_vector(Live, [&](BasicBlock* Block) { return Targets.contains(Block); });
}

std::string sourceName(StringRef Symbol) {
  std::string Mangled = Symbol.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (!Symbol.starts_with("_Z") || Demangler.partialDemangle(Mangled.c_str()))
    return Mangled;
  const std::unique_ptr<char, void (*)(void*)> Name(Demangler.isFunction() ? Demangler.getFunctionName(nullptr, nullptr)
                                                                           : Demangler.finishDemangle(nullptr, nullptr),
                                                    std::free);
  // The demangler has two spellings of a closure type, and neither is the user's.
  static const Regex Closure(R"((\$_[0-9]+|'lambda[0-9]*'\([^()]*\))::operator\(\)(<.*>)?$)");
  return Name ? (Closure.match(Name.get()) ? "lambda" : Name.get()) : Mangled;
}

CallInst* createSite(Builder& B, format::failure_kind Kind, Value* Type, Value* Message) {
  Value* None = ConstantPointerNull::get(B.getPtrTy());
  return callByName(B, names::Site, B.getInt32Ty(),
                    {B.getInt32(static_cast<uint32_t>(Kind)), Type ? Type : None, Message ? Message : None});
}

void createFailure(Builder& B, format::failure_kind Kind, Value* Type, Value* Message) {
  insertFailureCall(B, Kind, Type, Message);
  B.CreateUnreachable();
}

void failAt(Instruction& At, format::failure_kind Kind, Value* Type, Value* Message, const DebugLoc& Location) {
  Builder B(&At);
  if (Location)
    B.SetCurrentDebugLocation(Location);
  insertFailureCall(B, Kind, Type, Message);
  changeToUnreachable(&At);
}

void failIf(Value* Condition, Instruction& At, format::failure_kind Kind) {
  Instruction* End = SplitBlockAndInsertIfThen(Condition, At.getIterator(), /*Unreachable=*/true,
                                               MDBuilder(At.getContext()).createUnlikelyBranchWeights());
  failAt(*End, Kind, nullptr, nullptr, At.getDebugLoc());
}

Constant* createString(Module& M, StringRef Text) {
  return Builder(M.getContext()).CreateGlobalString(Text, "", 0, &M);
}

GlobalVariable* itemVariable(Module& M, StringRef Name, Type* Type) {
  return cast<GlobalVariable>(M.getOrInsertGlobal(Name, Type));
}

std::string bytesOf(Constant& Value, const DataLayout& Layout) {
  if (const auto* Plain = dyn_cast<ConstantDataSequential>(&Value))
    return Plain->getRawDataValues().str();
  std::string Bytes(Layout.getTypeStoreSize(Value.getType()), '\0');
  if (isa<ConstantAggregate>(Value) && !Value.getType()->isVectorTy()) {
    auto* Record = dyn_cast<StructType>(Value.getType());
    for (const Use& Element : Value.operands()) {
      const unsigned Index = Element.getOperandNo();
      const uint64_t Offset = Record ? Layout.getStructLayout(Record)->getElementOffset(Index)
                                     : Index * Layout.getTypeAllocSize(Element->getType());
      std::ranges::copy(bytesOf(*cast<Constant>(Element), Layout), &Bytes[Offset]);
    }
  } else if (!Value.isNullValue() && !isa<UndefValue>(Value)) {
    Type* Integer = IntegerType::get(Value.getContext(), Layout.getTypeSizeInBits(Value.getType()));
    const auto Cast = Value.getType()->isPointerTy() ? Instruction::PtrToInt : Instruction::BitCast;
    if (const auto* Bits = dyn_cast_or_null<ConstantInt>(ConstantFoldCastOperand(Cast, &Value, Integer, Layout)))
      StoreIntToMemory(Bits->getValue(), reinterpret_cast<uint8_t*>(Bytes.data()), Bytes.size());
  }
  return Bytes;
}

void removeTypeTests(Module& M) {
  for (const StringRef Name : {"llvm.type.test", "llvm.public.type.test"}) {
    for (CallBase* Test : callsTo(M, Name)) {
      if (all_of(Test->users(), IsaPred<AssumeInst>))
        replace(*Test, ConstantInt::getTrue(M.getContext()));
    }
  }
}

std::string toBitcode(const Module& M) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  WriteBitcodeToFile(M, Out);
  return Bytes;
}

} // namespace reach
