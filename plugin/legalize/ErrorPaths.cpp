// An error path is code from which an item can only fail. What it does on the way, such as formatting a message for a
// throw, changes nothing that the user can see of a failure, so the failure may come early.
#include "legalize/Legalize.h"
#include "legalize/Throws.h"
#include "legalize/Unsupported.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

/// Those that are reached without an exception.
SmallVector<BasicBlock*> normalSuccessors(BasicBlock& Block) {
  if (auto* Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
    return {Invoke->getNormalDest()};
  return to_vector(successors(&Block));
}

SmallPtrSet<BasicBlock*, 16> blocksThatCanReturn(Function& F) {
  SmallSetVector<BasicBlock*, 16> Found;
  for (ReturnInst* Return : collect<ReturnInst>(F))
    Found.insert(Return->getParent());
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    if (!Found[Next]->isLandingPad())
      Found.insert_range(predecessors(Found[Next]));
  }
  return {Found.begin(), Found.end()};
}

/// Cuts a module's error paths at the first instruction that `IsCut` picks, callees first.
class ErrorPathCutter {
public:
  ErrorPathCutter(Extractor& Source, bool NeedsOneEnding, function_ref<bool(Instruction&)> IsCut)
      : Source(Source), NeedsOneEnding(NeedsOneEnding), IsCut(IsCut) {}

  void run(Module& M, function_ref<void(Function&)> AfterEach) {
    SmallVector<std::pair<Function*, bool>> Order;
    CallGraph Calls(M);
    for (auto Component = scc_begin(&Calls); !Component.isAtEnd(); ++Component) {
      for (const CallGraphNode* Node : *Component) {
        if (Function* F = Node->getFunction(); F && !F->isDeclaration())
          Order.emplace_back(F, Component.hasCycle());
      }
    }
    for (const auto& [F, IsRecursive] : Order) {
      cut(*F);
      AfterEach(*F);
      // Inlined, such a function fails at its caller's line and with its caller's message.
      if (!IsRecursive && noteIfAlwaysFails(*F) && F->hasLocalLinkage()) {
        F->removeFnAttr(Attribute::NoInline);
        F->addFnAttr(Attribute::AlwaysInline);
      }
    }
  }

private:
  std::optional<Ending> endingAt(CallBase& Call) {
    const StringRef Name = calleeName(Call);
    if (Name == "__cxa_throw")
      return describeThrow(Call, Source);
    std::optional<Ending> Found;
    if (auto* Site = Name == names::Fail ? dyn_cast<CallBase>(Call.getArgOperand(0)) : nullptr;
        Site && calleeName(*Site) == names::Site) {
      Found = {static_cast<format::failure_kind>(cast<ConstantInt>(Site->getArgOperand(0))->getZExtValue()),
               Site->getArgOperand(1), Site->getArgOperand(2)};
    } else if (const auto Callee = AlwaysFails.find(Call.getCalledFunction()); Callee != AlwaysFails.end()) {
      Found = Callee->second;
      if (auto* Parameter = dyn_cast_or_null<Argument>(Found->Message))
        Found->Message = Call.getArgOperand(Parameter->getArgNo());
    } else if (Call.doesNotReturn() && !Name.empty()) {
      Found = {.Message = createString(*Call.getModule(), "in " + sourceName(Name))};
    } else {
      return std::nullopt;
    }
    if (!isa_and_nonnull<Constant, Argument>(Found->Message))
      Found->Message = nullptr;
    Found->Location = Call.getDebugLoc();
    return Found;
  }

  /// The first way in which the code from `Start` fails, and whether it is the only one.
  std::pair<std::optional<Ending>, bool> endingFrom(Instruction& Start) {
    std::optional<Ending> First;
    SmallSetVector<Instruction*, 8> Starts;
    Starts.insert(&Start);
    for (size_t Next = 0; Next < Starts.size(); ++Next) {
      std::optional<Ending> Found;
      for (Instruction* I = Starts[Next]; I && !Found; I = I->getNextNode())
        Found = isa<CallBase>(I) ? endingAt(*cast<CallBase>(I)) : std::nullopt;
      if (Found && First)
        return {First, false};
      if (Found) {
        First = Found;
        continue;
      }
      for (BasicBlock* Block : normalSuccessors(*Starts[Next]->getParent()))
        Starts.insert(&Block->front());
    }
    return {First, true};
  }

  void endAfterCallsThatAlwaysFail(Function& F) {
    for (BasicBlock& Block : F) {
      const auto Fails = find_if(Block, [&](Instruction& I) {
        return isa<CallBase>(I) && AlwaysFails.contains(cast<CallBase>(I).getCalledFunction());
      });
      if (Fails == Block.end())
        continue;
      auto* Invoke = dyn_cast<InvokeInst>(&*Fails);
      changeToUnreachable(Invoke ? &*SplitEdge(&Block, Invoke->getNormalDest())->getFirstInsertionPt()
                                 : Fails->getNextNode());
    }
  }

  void cut(Function& F) {
    endAfterCallsThatAlwaysFail(F);
    const SmallPtrSet<BasicBlock*, 16> CanReturn = blocksThatCanReturn(F);
    // Endings are read before any is cut away.
    SmallVector<std::pair<Instruction*, Ending>> Cuts;
    for (BasicBlock& Block : F) {
      const auto At = CanReturn.contains(&Block)
                          ? Block.end()
                          : find_if(Block, [&](Instruction& I) { return IsCut(I) || needsHostClass(I); });
      if (At == Block.end())
        continue;
      if (const auto [How, IsOnly] = endingFrom(*At); How && (IsOnly || !NeedsOneEnding))
        Cuts.emplace_back(&*At, *How);
    }
    for (const auto& [At, How] : Cuts)
      failAt(*At, How.Kind, How.Type, How.Message, How.Location);
    removeUnreachableBlocks(F);
  }

  bool noteIfAlwaysFails(Function& F) {
    const std::optional<Ending> How =
        collect<ReturnInst>(F).empty() ? endingFrom(F.front().front()).first : std::nullopt;
    const bool LacksClass = How && How->Kind == format::failure_kind::unknown_callee;
    if (LacksClass || any_of(instructions(F), [&](Instruction& I) { return needsHostClass(I); }))
      NeedHostClass.insert(&F);
    if (How && !LacksClass)
      AlwaysFails[&F] = *How;
    return How && !LacksClass;
  }

  /// Such as a stream, whose vtable only the host's library has. That must not hide the failure that it describes.
  bool needsHostClass(Instruction& I) const {
    return isa<CallBase>(I) && NeedHostClass.contains(cast<CallBase>(I).getCalledFunction());
  }

  Extractor& Source;
  bool NeedsOneEnding;
  function_ref<bool(Instruction&)> IsCut;
  DenseMap<const Function*, Ending> AlwaysFails;
  SmallPtrSet<const Function*, 8> NeedHostClass;
};

bool buildsText(const Instruction& I) {
  const StringRef Name = calleeName(I);
  return Name.contains("basic_string") || Name.contains("to_string") || Name.contains("B5cxx11");
}

} // namespace

void cutUnsupportedErrorPaths(Module& M, Extractor& Source, Visibility Known) {
  DenseMap<const Function*, Refusal> Unsupported;
  const auto Why = [&](Instruction& I) -> std::optional<Refusal> {
    const auto* Call = dyn_cast<CallBase>(&I);
    const auto Callee = Unsupported.find(Call ? Call->getCalledFunction() : nullptr);
    return Callee != Unsupported.end() ? Callee->second : whyUnsupported(I);
  };
  const auto IsCut = [&](Instruction& I) {
    const std::optional<Refusal> Found = Why(I);
    return Found && (Found->MissingName.empty() || Known == Visibility::WholeProgram);
  };
  ErrorPathCutter(Source, /*NeedsOneEnding=*/false, IsCut).run(M, [&](Function& F) {
    for (CallBase* Call : filter_to_vector(
             collect<CallBase>(F), [](CallBase* Each) { return Each->hasMetadata(names::OptionalCallMetadata); })) {
      if (const std::optional<Refusal> Found = Why(*Call))
        failAt(*Call, format::failure_kind::unknown_callee, nullptr,
               createString(M, "'" + sourceName(calleeName(*Call)) + "' is not device code: " + Found->Error));
    }
    removeUnreachableBlocks(F);
    for (Instruction& I : instructions(F)) {
      const std::optional<Refusal> Found = Why(I);
      if (Found && (!Unsupported.contains(&F) || Found->MissingName.empty()))
        Unsupported[&F] = *Found;
    }
  });
}

void cutMessageBuilding(Module& M, Extractor& Source) {
  ErrorPathCutter(Source, /*NeedsOneEnding=*/true, buildsText).run(M, [](Function&) {});
}

} // namespace reach
