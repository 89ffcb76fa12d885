// The host: one call runs a group.
#include "extract/HostResidue.h"
#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "legalize/LocalMemory.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "targets/Target.h"
#include "targets/host/ItemLoops.h"
#include "targets/host/Steps.h"
#include "targets/host/VectorLoops.h"
#include "vectorize/Prefetch.h"
#include "vectorize/Vectorize.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral HostTriple = "x86_64-pc-linux-gnu";

/// The cache lines that so many columns read stay in the first-level cache until the next rows have used them up.
constexpr uint32_t NarrowPiece = 16;

/// The item was optimised before it became lanes, so this only tidies up. It takes a third of the time of -O3.
constexpr StringLiteral VectorPipeline =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,simplifycfg,"
    "loop-mssa(licm<allowspeculation>),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

/// Stands for whether every shuffle and ballot has become an operation on lanes, until that is known.
constexpr StringLiteral AreLanes = "reach_device_are_lanes";

/// A sub-group is a vector where the group's rows are whole vectors, and otherwise one item.
void lowerSubgroupLayout(Module& M, unsigned Lanes) {
  Value* Header = entryOf(M).getArg(HeaderParameter);
  const auto Size = [&](Builder& B) {
    Value* Fits = B.CreateIsNull(B.CreateURem(loadLocalSize(B, Header, 0), B.getInt64(Lanes)));
    return B.CreateSelect(B.CreateAnd(Fits, callByName(B, AreLanes, B.getInt1Ty())), B.getInt64(Lanes), B.getInt64(1));
  };
  const auto Lower = [&](StringRef Name, function_ref<Value*(Builder&)> Query) {
    replaceCalls(M, Name, [&](Builder& B, CallBase& Call) { return B.CreateTrunc(Query(B), Call.getType()); });
  };
  Lower(names::SubgroupSize, Size);
  Lower(names::SubgroupLane, [&](Builder& B) {
    return B.CreateURem(callByName(B, names::LocalId, B.getInt64Ty(), {B.getInt32(0)}), Size(B));
  });
  Lower(names::SubgroupId, [&](Builder& B) { return B.CreateUDiv(createLinearLocalId(B, Header), Size(B)); });
  for (const auto& [Name, OnLanes] : {std::pair(names::Shuffle, LaneShuffle), {names::Ballot, LaneBallot}}) {
    replaceCalls(M, Name, [&](Builder& B, CallBase& Call) {
      SmallVector<Value*> Args(Call.args());
      Args.push_back(B.CreateICmpEQ(Size(B), B.getInt64(Lanes)));
      return callByName(B, OnLanes, Call.getType(), Args);
    });
  }
  describeDeclarations(M);
  for (const StringRef Name : {LaneShuffle, LaneBallot}) {
    if (Function* Meeting = M.getFunction(Name)) {
      Meeting->setOnlyAccessesInaccessibleMemory();
      Meeting->setConvergent();
    }
  }
  if (Function* Question = M.getFunction(AreLanes)) {
    Question->setDoesNotAccessMemory();
    Question->setWillReturn();
  }
}

/// Returns whether sub-groups can be vectors.
bool finishSubgroups(Module& M) {
  const bool CanBe = !isUsed(M, LaneShuffle) && !isUsed(M, LaneBallot);
  const bool IsAsked = isUsed(M, AreLanes);
  replaceCalls(M, AreLanes, [&](Builder& B, CallBase&) { return B.getInt1(CanBe); });
  replaceCalls(M, LaneShuffle, [](Builder&, CallBase& Call) { return Call.getArgOperand(0); });
  replaceCalls(M, LaneBallot, [](Builder& B, CallBase& Call) {
    return B.CreateZExt(B.CreateIsNotNull(Call.getArgOperand(0)), Call.getType());
  });
  return CanBe && IsAsked;
}

void lowerPlainBuiltins(Module& M) {
  for (const StringRef Name : {names::AssumeGlobal, names::AssumeLocal})
    replaceCalls(M, Name, [](Builder&, CallBase& Call) { return Call.getArgOperand(0); });
  replaceCalls(M, names::CurrentTarget,
               [](Builder& B, CallBase&) { return B.getInt32(static_cast<uint32_t>(format::image_kind::host)); });
}

/// Gives the entry point the parameters of an abi::host_entry, and a first block for what the whole group shares.
Function& createGroupEntry(Function& Item) {
  Module& M = *Item.getParent();
  PointerType* Pointer = PointerType::get(M.getContext(), 0);
  Function& F = *withExtraParameters(Item, {Pointer, Pointer, Pointer});
  Item.eraseFromParent();
  for (Argument& Parameter : F.args())
    Parameter.addAttr(Attribute::NoAlias);
  F.getArg(GroupParameter)->addAttr(Attribute::ReadOnly);
  F.addDereferenceableParamAttr(HeaderParameter, sizeof(abi::launch_header));
  F.addDereferenceableParamAttr(GroupParameter, sizeof(abi::host_group));
  // Only a load that is known to be aligned can be hoisted out of a branch.
  for (const HostParameter Each : {HeaderParameter, GroupParameter})
    F.addParamAttr(Each, Attribute::getWithAlignment(M.getContext(), Align(alignof(uint64_t))));
  F.removeFnAttr(Attribute::Memory);

  BasicBlock* Start = &F.getEntryBlock();
  Builder B(BasicBlock::Create(M.getContext(), "", &F, Start));
  Instruction* End = B.CreateBr(Start);
  for (AllocaInst* Variable : collect<AllocaInst>(F))
    Variable->moveBefore(End->getIterator());
  B.SetInsertPoint(End);
  replaceCalls(M, names::GroupId, [&](Builder&, CallBase& Call) {
    const uint64_t Dimension = cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue();
    return loadInvariant(B, B.getInt64Ty(), F.getArg(GroupParameter),
                         offsetof(abi::host_group, id) + (Dimension * sizeof(uint64_t)));
  });
  replaceCalls(M, names::HeapShard, [&](Builder&, CallBase& Call) {
    return B.CreateTrunc(loadInvariant(B, B.getInt64Ty(), F.getArg(GroupParameter), offsetof(abi::host_group, worker)),
                         Call.getType());
  });
  return F;
}

/// By name, since optimisation removes those that only another target's code uses.
std::vector<std::pair<std::string, uint64_t>> localOffsets(Module& M) {
  std::vector<std::pair<std::string, uint64_t>> Offsets;
  const LocalLayout Layout = layOutLocalMemory(M);
  for (const auto& [Variable, Offset] : Layout.Offsets)
    Offsets.emplace_back(Variable->getName(), Offset);
  return Offsets;
}

void placeLocalMemory(Function& F, ArrayRef<std::pair<std::string, uint64_t>> Offsets) {
  Builder B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (const auto& [Name, Offset] : Offsets) {
    GlobalVariable* Variable = F.getParent()->getNamedGlobal(Name);
    if (!Variable)
      continue;
    functionsUsing(*Variable);
    Variable->removeDeadConstantUsers();
    Variable->replaceAllUsesWith(B.CreateInBoundsPtrAdd(F.getArg(LocalParameter), B.getInt64(Offset)));
    Variable->eraseFromParent();
  }
}

class HostTarget final : public Target {
public:
  HostTarget(StringRef Level, VectorUnit Unit)
      : Target(format::image_kind::host, Level, HostTriple, Level, ""), Unit(Unit) {}

  Error lower(Module& M, const format::kernel& Kernel, const format::assumptions& Assumed,
              format::image& Image) override {
    const auto Locals = localOffsets(M);
    for (Function* F : definitions(M))
      useWholeCpu(*F);
    const bool WantsNarrowPieces = !Kernel.observes_groups && accessesAcrossRows(entryOf(M));
    expandGlobalIds(M, entryOf(M).getArg(HeaderParameter));
    // A group that no item can see is a piece of the range, of any size.
    if (Function* LocalId = M.getFunction(names::LocalId); LocalId && !Kernel.observes_groups)
      LocalId->removeRetAttr(Attribute::Range);
    lowerPlainBuiltins(M);
    runPasses(M, "function(instcombine<no-verify-fixpoint>,simplifycfg)", &machine());
    lowerSubgroupLayout(M, Unit.Bits / 32);

    Function& Entry = createGroupEntry(entryOf(M));
    Entry.setName(Entry.getName() + ".reach." + name());
    const ItemLoops Loops = createItemLoops(Entry, Assumed.group);
    Image.item_bytes = Loops.Bytes;
    const bool IsAllVectors = vectoriseRows(Entry, Loops.Rows, Unit, machine(), Remarks);
    for (Function& F : M)
      F.setNotConvergent();
    Image.group_width = finishSubgroups(M) ? Unit.Bits / 32 : 0;
    if (WantsNarrowPieces)
      Image.group_width = NarrowPiece;
    useVectorMathsForScalars(M, Unit);
    runPasses(M, "always-inline,globaldce", &machine());
    placeLocalMemory(Entry, Locals);
    runPasses(M, IsAllVectors ? VectorPipeline : "default<O3>", &machine());
    removeRepeatedPrefetches(Entry);
    return Error::success();
  }

  Expected<std::string> emit(Module& M, Form As) override { return runBackend(M, As); }

private:
  /// These go with the function into a program that is built for any CPU.
  void useWholeCpu(Function& F) const {
    F.addFnAttr("target-cpu", name());
    F.addFnAttr("target-features", "");
    F.addFnAttr("tune-cpu", "generic");
    F.addFnAttr("prefer-vector-width", "512");
    F.addFnAttr("min-legal-vector-width", "512");
    F.setUWTableKind(UWTableKind::Default);
  }

  VectorUnit Unit;
};

} // namespace

std::unique_ptr<Target> createHostTarget(StringRef Name) {
  const VectorUnit Unit = StringSwitch<VectorUnit>(Name)
                              .Case("x86-64", {128, 'b'})
                              .Case("x86-64-v3", {256, 'd'})
                              .Case("x86-64-v4", {512, 'e'})
                              .Default({});
  return Unit.Bits != 0 ? std::make_unique<HostTarget>(Name, Unit) : nullptr;
}

} // namespace reach
