// The call graph is closed, so every type that can be thrown is known, and so is the handler that takes it at each
// landing pad. Unwinding is then a flag that each caller tests; devicelib/Exceptions.cpp keeps the state.
#include "extract/Extractor.h"
#include "extract/TypeInfo.h"
#include "legalize/Legalize.h"
#include "legalize/Throws.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

/// Whether a catch (...) can do more than terminate or, in a library, clean up and throw the same exception again.
bool isRealCatchAll(LandingPadInst& Pad) {
  const bool IsLibrary =
      Pad.getFunction()->hasFnAttribute(names::SystemHeaderAttribute) || !Pad.getFunction()->getSubprogram();
  SmallSetVector<BasicBlock*, 8> Blocks;
  Blocks.insert(Pad.getParent());
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    for (Instruction& I : *Blocks[Next]) {
      const StringRef Callee = calleeName(I);
      if (Callee == (IsLibrary ? "__cxa_end_catch" : "__cxa_begin_catch") || Callee == "__cxa_throw")
        return true;
    }
    if (auto* Invoke = dyn_cast<InvokeInst>(Blocks[Next]->getTerminator()))
      Blocks.insert(Invoke->getNormalDest());
    else
      Blocks.insert_range(successors(Blocks[Next]));
  }
  return false;
}

class ExceptionLowering {
public:
  ExceptionLowering(Module& M, Extractor& Source) : M(M), Source(Source) {}

  void run() {
    failWhereNothingCatches();
    if (!isUsed(M, "__cxa_throw")) {
      for (CallBase* Rethrow : callsTo(M, "__cxa_rethrow"))
        failAt(*Rethrow, format::failure_kind::abort, nullptr, createString(M, "there is no exception to rethrow"));
    }
    findUnwindingFunctions();
    for (CallBase* Throw : callsTo(M, "__cxa_throw"))
      Thrown.try_emplace(thrownType(*Throw, Source), dyn_cast<Function>(Throw->getArgOperand(2)));
    for (Function* F : definitions(M))
      lower(*F);
    for (const StringRef Name :
         {"allocate_exception", "free_exception", "begin_catch", "end_catch", "get_exception_ptr"}) {
      replaceCalls(M, ("__cxa_" + Name).str(), [&](Builder& B, CallBase& Call) {
        return callByName(B, (names::DevicePrefix + Name).str(), Call.getType(), SmallVector<Value*>(Call.args()));
      });
    }
    replaceCalls(M, "llvm.eh.typeid.for.p0",
                 [&](Builder& B, CallBase& Call) { return B.getInt32(selectorOf(Call.getArgOperand(0))); });
    Source.importCallees();
    defineDestructorDispatch();
  }

private:
  std::optional<int64_t> catchDistance(GlobalValue& Type, Constant& Clause) {
    if (Clause.isNullValue())
      return 0;
    GlobalValue* Caught = Source.importer().sourceOf(&Clause);
    return Caught ? reach::catchDistance(Source.importer().program(), Type, *Caught) : std::nullopt;
  }

  static SmallVector<Constant*> handlersOf(LandingPadInst& Pad) {
    SmallVector<Constant*> Handlers;
    for (unsigned Index = 0; Index < Pad.getNumClauses(); ++Index) {
      if (Pad.isCatch(Index))
        Handlers.push_back(Pad.getClause(Index));
    }
    return Handlers;
  }

  void failWhereNothingCatches() {
    SetVector<Constant*> Handlers;
    for (Function& F : M) {
      for (LandingPadInst* Pad : collect<LandingPadInst>(F)) {
        const SmallVector<Constant*> Own = handlersOf(*Pad);
        for (Constant* Handler : Own) {
          if (!Handler->isNullValue() || isRealCatchAll(*Pad))
            Handlers.insert(Handler);
        }
      }
    }
    SmallVector<std::pair<WeakVH, Ending>> Cuts;
    for (CallBase* Throw : callsTo(M, "__cxa_throw")) {
      GlobalValue* Type = thrownType(*Throw, Source);
      if (Type && any_of(Handlers, [&](Constant* Handler) { return catchDistance(*Type, *Handler).has_value(); }))
        continue;
      Value* Object = Throw->getArgOperand(0);
      Cuts.emplace_back(calleeName(*Object) == "__cxa_allocate_exception" ? Object : Throw,
                        describeThrow(*Throw, Source));
    }
    for (const auto& [At, How] : Cuts) {
      if (At)
        failAt(*cast<Instruction>(At), How.Kind, How.Type, How.Message, How.Location);
    }
    for (Function* F : definitions(M))
      removeUnreachableBlocks(*F);
    runPasses(M, "globaldce");
  }

  void findUnwindingFunctions() {
    for (const StringRef Name : {"__cxa_throw", "__cxa_rethrow"}) {
      if (isUsed(M, Name))
        Unwinding.insert(M.getFunction(Name));
    }
    for (size_t Next = 0; Next < Unwinding.size(); ++Next) {
      for (CallBase* Call : callsTo(*Unwinding[Next])) {
        if (!Call->getFunction()->doesNotThrow())
          Unwinding.insert(Call->getFunction());
      }
    }
  }

  uint32_t selectorOf(Value* Handler) { return Selectors.try_emplace(Handler, Selectors.size() + 1).first->second; }

  uint32_t numberOf(GlobalValue* Type) { return std::distance(Thrown.begin(), Thrown.find(Type)); }

  /// What the unwinder would hand to the pad: the exception, and the number of the first handler that takes it.
  void lowerLandingPad(LandingPadInst& Pad) {
    Builder B(&Pad);
    Value* Object = callByName(B, "reach_device_land", B.getPtrTy());
    Value* Selector = B.getInt32(0);
    if (const SmallVector<Constant*> Handlers = handlersOf(Pad); !Handlers.empty()) {
      Value* Number = callByName(B, "reach_device_exception_type", B.getInt32Ty(), {Object});
      Value* Adjusted = Object;
      for (GlobalValue* Type : Thrown.keys()) {
        const auto* Taker =
            find_if(Handlers, [&](Constant* Handler) { return catchDistance(*Type, *Handler).has_value(); });
        if (Taker == Handlers.end())
          continue;
        Value* Matches = B.CreateICmpEQ(Number, B.getInt32(numberOf(Type)));
        Value* Start = isPointerType(*Type) ? B.CreateLoad(B.getPtrTy(), Object) : Object;
        Value* Moved = B.CreatePtrAdd(Start, B.getInt64(catchDistance(*Type, **Taker).value_or(0)));
        Selector = B.CreateSelect(Matches, B.getInt32(selectorOf(*Taker)), Selector);
        Adjusted = B.CreateSelect(Matches, B.CreateSelect(B.CreateIsNull(Start), Start, Moved), Adjusted);
      }
      callByName(B, "reach_device_adjust_exception", B.getVoidTy(), {Object, Adjusted});
    }
    replace(Pad, B.CreateInsertValue(B.CreateInsertValue(PoisonValue::get(Pad.getType()), Object, 0), Selector, 1));
  }

  /// Ends the builder's block by passing the exception to the caller.
  static void leave(Builder& B) {
    if (!B.GetInsertBlock()->getParent()->hasLocalLinkage())
      callByName(B, "reach_device_fail_uncaught", B.getVoidTy());
    createEarlyReturn(B);
  }

  void lowerUnwindingCall(CallBase& Call) {
    Function& F = *Call.getFunction();
    Builder B(&Call);
    BasicBlock* Block = Call.getParent();
    BasicBlock* Normal = nullptr;
    BasicBlock* Unwind = nullptr;
    if (auto* Invoke = dyn_cast<InvokeInst>(&Call)) {
      Normal = Invoke->getNormalDest();
      Unwind = Invoke->getUnwindDest();
    } else {
      Normal = Block->splitBasicBlock(Call.getNextNode());
      Block->back().eraseFromParent();
      Unwind = BasicBlock::Create(F.getContext(), "", &F);
      Builder Exit(Unwind);
      Exit.SetCurrentDebugLocation(Call.getDebugLoc());
      leave(Exit);
    }

    Value* Result = nullptr;
    if (calleeName(Call) == "__cxa_throw") {
      const Ending How = Endings.lookup(&Call);
      Value* Number = B.getInt32(numberOf(thrownType(Call, Source)));
      callByName(B, "reach_device_throw", B.getVoidTy(),
                 {Call.getArgOperand(0), Number, createSite(B, How.Kind, How.Type, How.Message)});
    } else if (calleeName(Call) == "__cxa_rethrow") {
      callByName(B, "reach_device_rethrow", B.getVoidTy());
    } else {
      Result = B.CreateCall(Call.getCalledFunction(), SmallVector<Value*>(Call.args()));
      Call.replaceAllUsesWith(Result);
    }
    B.CreateCondBr(callByName(B, "reach_device_is_unwinding", B.getInt1Ty()), Unwind, Normal,
                   MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    Call.eraseFromParent();
  }

  void lower(Function& F) {
    const auto Unwinds = [&](CallBase* Call) { return Unwinding.contains(Call->getCalledFunction()); };
    for (InvokeInst* Invoke : collect<InvokeInst>(F)) {
      if (!Unwinds(Invoke))
        changeToCall(Invoke);
    }
    removeUnreachableBlocks(F);
    const SmallVector<CallBase*> Calls = filter_to_vector(collect<CallBase>(F), Unwinds);
    for (CallBase* Call : Calls) {
      if (calleeName(*Call) == "__cxa_throw")
        Endings[Call] = describeThrow(*Call, Source);
    }
    for (CallBase* Call : Calls)
      lowerUnwindingCall(*Call);
    for (LandingPadInst* Pad : collect<LandingPadInst>(F))
      lowerLandingPad(*Pad);
    for (ResumeInst* Resume : collect<ResumeInst>(F)) {
      Builder B(Resume);
      callByName(B, "reach_device_resume", B.getVoidTy(), {B.CreateExtractValue(Resume->getValue(), 0)});
      leave(B);
      Resume->eraseFromParent();
    }
    F.setPersonalityFn(nullptr);
  }

  /// The device library calls this with an exception that it is finished with.
  void defineDestructorDispatch() {
    for (Function* F : Unwinding) {
      if (!F->isDeclaration())
        allowEarlyReturn(*F);
    }
    Function* Destroy = M.getFunction("reach_device_destroy_exception");
    if (!Destroy)
      return;
    Destroy->setLinkage(GlobalValue::InternalLinkage);
    Builder B(BasicBlock::Create(M.getContext(), "", Destroy));
    auto* Done = BasicBlock::Create(M.getContext(), "", Destroy);
    Builder(Done).CreateRetVoid();
    SwitchInst* Switch = B.CreateSwitch(Destroy->getArg(1), Done);
    for (const auto& [Type, Destructor] : Thrown) {
      if (!Destructor)
        continue;
      B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Destroy));
      Switch->addCase(B.getInt32(numberOf(Type)), B.GetInsertBlock());
      B.CreateCall(Destructor, {Destroy->getArg(0)});
      B.CreateBr(Done);
    }
  }

  Module& M;
  Extractor& Source;
  FunctionSet Unwinding;
  MapVector<GlobalValue*, Function*> Thrown; ///< With their destructors.
  DenseMap<Value*, uint32_t> Selectors;
  DenseMap<CallBase*, Ending> Endings;
};

} // namespace

void lowerExceptions(Module& M, Extractor& Source) { ExceptionLowering(M, Source).run(); }

} // namespace reach
