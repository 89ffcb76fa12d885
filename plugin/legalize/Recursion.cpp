// Each cycle of the call graph becomes one function with a loop. A call within it pushes a frame and goes round the
// loop to the callee's body; a return pops one and goes round to the place after the call. The frames are on a stack of
// devicelib/Stack.cpp's, so running out is a failure of the item and not a fault of the device.
#include "legalize/Legalize.h"
#include "support/IR.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

// A frame starts with its caller's frame, the top of the stack before it, and where its caller resumes.
constexpr uint64_t CallerOffset = 0;
constexpr uint64_t StackTopOffset = 8;
constexpr uint64_t ResumeOffset = 16;
constexpr uint64_t FrameHeaderBytes = 20;
/// The resume point of a call from outside the cycle.
constexpr uint32_t Finished = 0;

Value* saveStack(Builder& B) { return callByName(B, "reach_device_stack_top", B.getPtrTy()); }
void restoreStack(Builder& B, Value* Top) { callByName(B, "reach_device_stack_restore", B.getVoidTy(), {Top}); }
Value* pushOnStack(Builder& B, Value* Bytes, Align Alignment) {
  return callByName(B, "reach_device_stack_push", B.getPtrTy(), {Bytes, B.getInt64(Alignment.value())});
}

void lowerDynamicAllocas(Function& F) {
  bool HasAny = false;
  for (Instruction* I : collect(F)) {
    Builder B(I);
    const auto* Call = dyn_cast<IntrinsicInst>(I);
    if (auto* Alloca = dyn_cast<AllocaInst>(I); Alloca && !Alloca->isStaticAlloca()) {
      Value* Bytes = B.CreateMul(B.CreateZExtOrTrunc(Alloca->getArraySize(), B.getInt64Ty()),
                                 B.getInt64(F.getDataLayout().getTypeAllocSize(Alloca->getAllocatedType())));
      Value* Memory = pushOnStack(B, Bytes, Alloca->getAlign());
      for (User* Marker : filter_to_vector(to_vector(Alloca->users()), IsaPred<LifetimeIntrinsic>))
        cast<Instruction>(Marker)->replaceUsesOfWith(Alloca, PoisonValue::get(Alloca->getType()));
      replace(*Alloca, Memory);
      HasAny = true;
    } else if (Call && Call->getIntrinsicID() == Intrinsic::stacksave) {
      replace(*I, saveStack(B));
    } else if (Call && Call->getIntrinsicID() == Intrinsic::stackrestore) {
      restoreStack(B, I->getOperand(0));
      I->eraseFromParent();
    }
  }
  if (!HasAny)
    return;
  Builder B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* Top = saveStack(B);
  for (ReturnInst* Return : collect<ReturnInst>(F)) {
    B.SetInsertPoint(Return);
    restoreStack(B, Top);
  }
}

Value* field(Builder& B, Value* Frame, uint64_t Offset) { return B.CreateInBoundsPtrAdd(Frame, B.getInt64(Offset)); }

/// One function of a cycle.
struct Member {
  uint64_t FrameBytes = FrameHeaderBytes;
  Align FrameAlignment = Align(8);
  SmallVector<uint64_t> ParameterOffsets;
  MapVector<AllocaInst*, uint64_t> VariableOffsets;
  SmallVector<CallBase*> Calls; ///< Of members. Each ends its block, but for a branch.
  uint32_t Start = 0;           ///< The resume point that enters it.
  AllocaInst* Result = nullptr;

  uint64_t reserve(uint64_t Bytes, Align Alignment) {
    FrameAlignment = std::max(FrameAlignment, Alignment);
    FrameBytes = alignTo(FrameBytes, Alignment) + Bytes;
    return FrameBytes - Bytes;
  }
};

class CycleMerger {
public:
  explicit CycleMerger(ArrayRef<Function*> Cycle) {
    for (Function* F : Cycle)
      Members[F];
  }

  void run() {
    for (auto& [F, Each] : Members)
      layOutFrame(*F, Each);
    createLoop();
    for (auto& [F, Each] : Members) {
      Each.Start = addResumePoint(F->getEntryBlock());
      if (!F->getReturnType()->isVoidTy())
        Each.Result = createAlloca(*Merged, F->getReturnType());
    }
    for (auto& [F, Each] : Members)
      moveBody(*F, Each);
    for (auto& [F, Each] : Members)
      callFromOutside(*F, Each);
  }

private:
  /// Everything that must survive a call of a member becomes a variable, and every variable part of the frame.
  void layOutFrame(Function& F, Member& Own) {
    const DataLayout& Layout = F.getDataLayout();
    SmallPtrSet<BasicBlock*, 8> AfterCalls;
    for (CallBase* Call : collect<CallBase>(F)) {
      if (Members.contains(Call->getCalledFunction())) {
        Own.Calls.push_back(Call);
        AfterCalls.insert(Call->getParent()->splitBasicBlock(Call->getNextNode()));
      }
    }
    // A call's own result arrives after it, so it is live across others only.
    for (CallBase* Call : Own.Calls) {
      if (Call->use_empty())
        continue;
      auto* Arrival = new FreezeInst(Call, "", Call->getParent()->getSingleSuccessor()->begin());
      Call->replaceUsesWithIf(Arrival, [&](Use& Each) { return Each.getUser() != Arrival; });
    }
    for (Instruction* I : collect(F)) {
      if (!isa<AllocaInst>(I) && !is_contained(Own.Calls, I) && !liveInto(*I, AfterCalls).empty())
        DemoteRegToStack(*I);
    }
    for (const Argument& Parameter : F.args())
      Own.ParameterOffsets.push_back(
          Own.reserve(Layout.getTypeAllocSize(Parameter.getType()), Layout.getABITypeAlign(Parameter.getType())));
    for (AllocaInst* Variable : collect<AllocaInst>(F))
      Own.VariableOffsets[Variable] =
          Own.reserve(Variable->getAllocationSize(Layout).value_or(TypeSize::getZero()), Variable->getAlign());
  }

  /// `void (ptr frame, i32 start, ptr result)`
  void createLoop() {
    Function& First = *Members.front().first;
    Builder B(First.getContext());
    Merged = Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty(), B.getPtrTy()}, false),
                              Function::InternalLinkage, First.getName() + ".cycle", First.getParent());
    Merged->setConvergent();
    if (DISubprogram* Source = First.getSubprogram())
      Merged->setSubprogram(MDNode::replaceWithDistinct(Source->clone()));
    B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Merged));
    Frame = B.CreateAlloca(B.getPtrTy());
    Next = B.CreateAlloca(B.getInt32Ty());
    B.CreateStore(Merged->getArg(0), Frame);
    B.CreateStore(Merged->getArg(1), Next);
    Loop = BasicBlock::Create(B.getContext(), "", Merged);
    B.CreateBr(Loop);

    auto* Invalid = BasicBlock::Create(B.getContext(), "", Merged);
    Builder(Invalid).CreateUnreachable();
    B.SetInsertPoint(Loop);
    Resume = B.CreateSwitch(B.CreateLoad(B.getInt32Ty(), Next), Invalid);
  }

  uint32_t addResumePoint(BasicBlock& Block) {
    const uint32_t Number = Resume->getNumCases() + 1;
    Resume->addCase(ConstantInt::get(Type::getInt32Ty(Block.getContext()), Number), &Block);
    return Number;
  }

  Value* currentFrame(Builder& B) { return B.CreateLoad(B.getPtrTy(), Frame); }

  static Value* pushFrame(Builder& B, const Member& Callee, Value* Caller, uint32_t ResumePoint,
                          ArrayRef<Value*> Args) {
    Value* Top = saveStack(B);
    Value* New = pushOnStack(B, B.getInt64(Callee.FrameBytes), Callee.FrameAlignment);
    B.CreateStore(Caller, field(B, New, CallerOffset));
    B.CreateStore(Top, field(B, New, StackTopOffset));
    B.CreateStore(B.getInt32(ResumePoint), field(B, New, ResumeOffset));
    for (const auto [Arg, Offset] : zip(Args, Callee.ParameterOffsets))
      B.CreateStore(Arg, field(B, New, Offset));
    return New;
  }

  void lowerCall(CallBase& Call) {
    const Member& Callee = Members.find(Call.getCalledFunction())->second;
    auto* Branch = cast<BranchInst>(Call.getParent()->getTerminator());
    BasicBlock* After = Branch->getSuccessor(0);
    Builder B(&Call);
    B.CreateStore(pushFrame(B, Callee, currentFrame(B), addResumePoint(*After), SmallVector<Value*>(Call.args())),
                  Frame);
    B.CreateStore(B.getInt32(Callee.Start), Next);
    Branch->setSuccessor(0, Loop);
    B.SetInsertPoint(After, After->begin());
    replace(Call, Callee.Result ? B.CreateLoad(Call.getType(), Callee.Result) : nullptr);
  }

  void lowerReturn(ReturnInst& Return, const Member& Own) {
    Builder B(&Return);
    Value* Ending = currentFrame(B);
    Value* ResumePoint = B.CreateLoad(B.getInt32Ty(), field(B, Ending, ResumeOffset));
    B.CreateStore(ResumePoint, Next);
    B.CreateStore(B.CreateLoad(B.getPtrTy(), field(B, Ending, CallerOffset)), Frame);
    restoreStack(B, B.CreateLoad(B.getPtrTy(), field(B, Ending, StackTopOffset)));
    auto* Exit = BasicBlock::Create(B.getContext(), "", Return.getFunction());
    if (Own.Result)
      B.CreateStore(Return.getReturnValue(), Own.Result);
    B.CreateCondBr(B.CreateICmpEQ(ResumePoint, B.getInt32(Finished)), Exit, Loop);
    B.SetInsertPoint(Exit);
    if (Own.Result)
      B.CreateStore(Return.getReturnValue(), Merged->getArg(2));
    B.CreateRetVoid();
    Return.eraseFromParent();
  }

  void moveBody(Function& F, const Member& Own) {
    for (const auto [Parameter, Offset] : zip(F.args(), Own.ParameterOffsets)) {
      while (!Parameter.use_empty())
        rebuildOperand(*Parameter.use_begin(), [&](Builder& B) {
          return B.CreateLoad(Parameter.getType(), field(B, currentFrame(B), Offset));
        });
    }
    for (const auto& [Variable, Offset] : Own.VariableOffsets)
      relocateAlloca(*Variable, [&](Builder& B) { return field(B, currentFrame(B), Offset); });
    for (ReturnInst* Return : collect<ReturnInst>(F))
      lowerReturn(*Return, Own);
    for (CallBase* Call : Own.Calls)
      lowerCall(*Call);

    // The body reads as inlined into the loop. Its alias scopes held within one activation only.
    DILocation* InlinedAt =
        Merged->getSubprogram() ? DILocation::getDistinct(F.getContext(), 0, 0, Merged->getSubprogram()) : nullptr;
    DenseMap<const MDNode*, MDNode*> Cache;
    for (Instruction* I : collect(F)) {
      const DebugLoc Old = I->getDebugLoc();
      if (Old && InlinedAt)
        I->setDebugLoc(DILocation::get(F.getContext(), Old.getLine(), Old.getCol(), Old.getScope(),
                                       DebugLoc::appendInlinedAt(Old, InlinedAt, F.getContext(), Cache)));
      else
        I->setDebugLoc(isa<CallBase>(I) ? InlinedAt : nullptr);
      for (const unsigned Kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
        I->setMetadata(Kind, nullptr);
      if (isa<NoAliasScopeDeclInst>(I))
        I->eraseFromParent();
    }
    Merged->splice(Merged->end(), &F);
  }

  void callFromOutside(Function& F, const Member& Own) {
    F.setAttributes({});
    F.setSubprogram(nullptr);
    F.setConvergent();
    F.addFnAttr(Attribute::AlwaysInline);
    Builder B(BasicBlock::Create(F.getContext(), "", &F));
    Value* None = ConstantPointerNull::get(B.getPtrTy());
    Value* Result = Own.Result ? B.CreateAlloca(F.getReturnType()) : None;
    const auto Args = map_to_vector(F.args(), [](Argument& Each) -> Value* { return &Each; });
    B.CreateCall(Merged, {pushFrame(B, Own, None, Finished, Args), B.getInt32(Own.Start), Result});
    if (Own.Result)
      B.CreateRet(B.CreateLoad(F.getReturnType(), Result));
    else
      B.CreateRetVoid();
  }

  MapVector<Function*, Member> Members;
  Function* Merged = nullptr;
  AllocaInst* Frame = nullptr;
  AllocaInst* Next = nullptr;
  BasicBlock* Loop = nullptr;
  SwitchInst* Resume = nullptr;
};

} // namespace

void lowerRecursion(Module& M) {
  for (Function* F : definitions(M))
    lowerDynamicAllocas(*F);
  SmallVector<SmallVector<Function*>> Cycles;
  {
    CallGraph Calls(M);
    for (auto Component = scc_begin(&Calls); !Component.isAtEnd(); ++Component) {
      if (Component.hasCycle())
        Cycles.push_back(map_to_vector(*Component, [](CallGraphNode* Node) { return Node->getFunction(); }));
    }
  }
  for (const auto& Cycle : Cycles)
    CycleMerger(Cycle).run();
}

} // namespace reach
