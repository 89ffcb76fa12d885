#include "targets/spirv/Builtins.h"

#include "legalize/Legalize.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace reach::spirv {
namespace {

std::string mangle(Type* T) {
  if (T->isPointerTy())
    return "PU3AS" + std::to_string(T->getPointerAddressSpace());
  if (T->isFloatingPointTy())
    return T->isFloatTy() ? "f" : "d";
  return T->isIntegerTy(1) ? "b" : T->isIntegerTy(64) ? "l" : "i";
}

/// An atomic's pointer is named for the integer that it points to.
CallInst* callAtomic(Builder& B, const Twine& Name, Type* Word, Value* Address, ArrayRef<Value*> Operands,
                     bool IsStore = false) {
  SmallVector<Value*> Args{Address, B.getInt32(DeviceScope), B.getInt32(0)};
  append_range(Args, Operands);
  const std::string Plain = ("__spirv_Atomic" + Name).str();
  std::string Mangled = "_Z" + std::to_string(Plain.size()) + Plain + mangle(Address->getType()) + mangle(Word);
  for (Value* Arg : drop_begin(Args))
    Mangled += mangle(Arg->getType());
  CallInst* Call = callByName(B, Mangled, IsStore ? B.getVoidTy() : Word, Args);
  Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
  Call->setCallingConv(CallingConv::SPIR_FUNC);
  return Call;
}

/// Applies any update with a compare-and-swap loop on the aligned word around the value. Returns the old value.
Value* updateInLoop(Instruction& At, Value* Address, Type* T, function_ref<Value*(Builder&, Value*)> Update) {
  Builder B(&At);
  Type* Bits = B.getIntNTy(T->getPrimitiveSizeInBits());
  Type* Word = Bits->isIntegerTy(64) ? Bits : B.getInt32Ty();
  Value* Shift = ConstantInt::get(Word, 0);
  if (Word != Bits) {
    Value* Misalignment = B.CreateAnd(B.CreatePtrToInt(Address, B.getInt64Ty()), 3);
    Address = B.CreatePtrAdd(Address, B.CreateNeg(Misalignment));
    Shift = B.CreateTrunc(B.CreateShl(Misalignment, 3), Word);
  }
  Value* First = callAtomic(B, "Load", Word, Address, {});
  BasicBlock* Before = At.getParent();
  BasicBlock* After = Before->splitBasicBlock(&At);
  auto* Loop = BasicBlock::Create(B.getContext(), "", Before->getParent(), After);
  Before->getTerminator()->setSuccessor(0, Loop);

  B.SetInsertPoint(Loop);
  PHINode* Expected = B.CreatePHI(Word, 2);
  Value* OldBits = B.CreateTrunc(B.CreateLShr(Expected, Shift), Bits);
  Value* Old = B.CreateBitCast(OldBits, T);
  Value* Change = B.CreateZExt(B.CreateXor(B.CreateBitCast(Update(B, Old), Bits), OldBits), Word);
  Value* Found = callAtomic(B, "CompareExchange", Word, Address,
                            {B.getInt32(0), B.CreateXor(Expected, B.CreateShl(Change, Shift)), Expected});
  B.CreateCondBr(B.CreateICmpEQ(Found, Expected), After, Loop);
  Expected->addIncoming(First, Before);
  Expected->addIncoming(Found, Loop);
  return Old;
}

bool isWord(const Type* T) { return T->getPrimitiveSizeInBits() >= 32; }

Value* lowerUpdate(Builder& B, AtomicRMWInst& I) {
  const StringRef Name = StringSwitch<StringRef>(AtomicRMWInst::getOperationName(I.getOperation()))
                             .Case("xchg", "Exchange")
                             .Case("add", "IAdd")
                             .Case("sub", "ISub")
                             .Case("and", "And")
                             .Case("or", "Or")
                             .Case("xor", "Xor")
                             .Case("min", "SMin")
                             .Case("max", "SMax")
                             .Case("umin", "UMin")
                             .Case("umax", "UMax")
                             .Default("");
  if (!Name.empty() && I.getType()->isIntegerTy() && isWord(I.getType()))
    return callAtomic(B, Name, I.getType(), I.getPointerOperand(), {I.getValOperand()});
  return updateInLoop(I, I.getPointerOperand(), I.getType(), [&](Builder& In, Value* Old) {
    return buildAtomicRMWValue(I.getOperation(), In, Old, I.getValOperand());
  });
}

void lowerSwap(AtomicCmpXchgInst& I) {
  Builder B(&I);
  Value* Expected = I.getCompareOperand();
  Value* Old = isWord(Expected->getType())
                   ? callAtomic(B, "CompareExchange", Expected->getType(), I.getPointerOperand(),
                                {B.getInt32(0), I.getNewValOperand(), Expected})
                   : updateInLoop(I, I.getPointerOperand(), Expected->getType(), [&](Builder& In, Value* Current) {
                       return In.CreateSelect(In.CreateICmpEQ(Current, Expected), I.getNewValOperand(), Current);
                     });
  B.SetInsertPoint(&I);
  for (User* Each : to_vector(I.users()))
    replace(*cast<Instruction>(Each),
            cast<ExtractValueInst>(Each)->getIndices().front() == 0 ? Old : B.CreateICmpEQ(Old, Expected));
  I.eraseFromParent();
}

/// scopeAtomics has made every access relaxed.
void lowerAtomic(Instruction& I) {
  Builder B(&I);
  const auto WordOf = [&](Type* T) { return B.getIntNTy(T->getPrimitiveSizeInBits()); };
  if (auto* Fence = dyn_cast<FenceInst>(&I)) {
    replace(I, callBuiltin(B, "MemoryBarrier", B.getVoidTy(),
                           {B.getInt32(DeviceScope), semantics(B, Fence->getOrdering())}));
  } else if (auto* Update = dyn_cast<AtomicRMWInst>(&I)) {
    replace(I, lowerUpdate(B, *Update));
  } else if (auto* Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
    lowerSwap(*Swap);
  } else if (auto* Store = dyn_cast<StoreInst>(&I)) {
    Value* New = Store->getValueOperand();
    Type* T = New->getType();
    replace(I, isWord(T) ? callAtomic(B, "Store", WordOf(T), Store->getPointerOperand(),
                                      {B.CreateBitCast(New, WordOf(T))}, true)
                         : updateInLoop(I, Store->getPointerOperand(), T, [&](Builder&, Value*) { return New; }));
  } else if (isWord(I.getType())) {
    replace(I, B.CreateBitCast(callAtomic(B, "Load", WordOf(I.getType()), I.getOperand(0), {}), I.getType()));
  } else {
    Value* Misalignment = B.CreateAnd(B.CreatePtrToInt(I.getOperand(0), B.getInt64Ty()), 3);
    Value* Word = callAtomic(B, "Load", B.getInt32Ty(), B.CreatePtrAdd(I.getOperand(0), B.CreateNeg(Misalignment)), {});
    replace(
        I, B.CreateTrunc(B.CreateLShr(Word, B.CreateTrunc(B.CreateShl(Misalignment, 3), B.getInt32Ty())), I.getType()));
  }
}

/// The name of a function in OpenCL's extended instruction set; empty if it is no call of one.
StringRef extendedInstruction(const CallBase& Call) {
  const Function& Callee = *Call.getCalledFunction();
  if (isVendorMaths(Callee))
    return Callee.getName().drop_back(Call.getType()->isFloatTy() ? 1 : 0);
  if (!Callee.isIntrinsic())
    return "";
  const StringRef Name = Intrinsic::getBaseName(Callee.getIntrinsicID()).drop_front(StringRef("llvm.").size());
  return StringSwitch<StringRef>(Name)
      .Case("ctlz", "clz")
      .Case("ctpop", "popcount")
      .Case("minnum", "fmin")
      .Case("maxnum", "fmax")
      .Cases({"nearbyint", "roundeven"}, "rint")
      .Case("fmuladd", "fma")
      .Cases({"sqrt", "fabs", "floor", "ceil", "trunc", "rint", "round", "fma", "copysign"}, Name)
      .Default("");
}

} // namespace

CallInst* callBuiltin(Builder& B, const Twine& Name, Type* Result, ArrayRef<Value*> Args) {
  const std::string Plain = ("__spirv_" + Name).str();
  std::string Mangled = "_Z" + std::to_string(Plain.size()) + Plain + (Args.empty() ? "v" : "");
  for (Value* Arg : Args)
    Mangled += mangle(Arg->getType());
  CallInst* Call = callByName(B, Mangled, Result, Args);
  Call->getCalledFunction()->setCallingConv(CallingConv::SPIR_FUNC);
  Call->getCalledFunction()->setConvergent();
  Call->setCallingConv(CallingConv::SPIR_FUNC);
  return Call;
}

Value* semantics(Builder& B, AtomicOrdering Ordering) {
  constexpr uint32_t LocalAndGlobalMemory = 0x300;
  const uint32_t Order = Ordering == AtomicOrdering::Acquire          ? 0x2
                         : Ordering == AtomicOrdering::Release        ? 0x4
                         : Ordering == AtomicOrdering::AcquireRelease ? 0x8
                                                                      : 0x10;
  return B.getInt32(Order | LocalAndGlobalMemory);
}

void lowerToBuiltins(Module& M) {
  for (Function* F : definitions(M)) {
    for (Instruction* I : filter_to_vector(collect(*F), [](Instruction* Each) { return Each->isAtomic(); }))
      lowerAtomic(*I);
    for (CallBase* Call : collect<CallBase>(*F)) {
      const StringRef Name = extendedInstruction(*Call);
      if (Name.empty())
        continue;
      Builder B(Call);
      const SmallVector<Value*> Args(Call->arg_begin(), Name == "clz" ? Call->arg_begin() + 1 : Call->arg_end());
      replace(*Call, callBuiltin(B, "ocl_" + Name, Call->getType(), Args));
    }
  }
}

} // namespace reach::spirv
