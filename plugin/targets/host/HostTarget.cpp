// The host: one call runs a group. A sub-group is one item.
#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "legalize/LocalMemory.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "targets/Target.h"
#include "targets/host/ItemLoops.h"
#include "targets/host/VectorLoops.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral HostTriple = "x86_64-pc-linux-gnu";

/// The item was optimised before it became lanes, so this only tidies up. It takes a third of the time of -O3.
constexpr StringLiteral VectorPipeline =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,simplifycfg,"
    "loop-mssa(licm<allowspeculation>),early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

void lowerSingleItemBuiltins(Module& M) {
  const auto FirstArgument = [](Builder&, CallBase& Call) { return Call.getArgOperand(0); };
  for (const StringRef Name : {names::Shuffle, names::AssumeGlobal, names::AssumeLocal})
    replaceCalls(M, Name, FirstArgument);
  replaceCalls(M, names::CurrentTarget,
               [](Builder& B, CallBase&) { return B.getInt32(static_cast<uint32_t>(format::image_kind::host)); });
  replaceCalls(M, names::SubgroupSize, [](Builder& B, CallBase&) { return B.getInt32(1); });
  replaceCalls(M, names::SubgroupLane, [](Builder& B, CallBase&) { return B.getInt32(0); });
  replaceCalls(M, names::SubgroupId, [&](Builder& B, CallBase&) {
    return B.CreateTrunc(createLinearLocalId(B, entryOf(M).getArg(HeaderParameter)), B.getInt32Ty());
  });
  replaceCalls(M, names::Ballot, [](Builder& B, CallBase& Call) {
    return B.CreateZExt(B.CreateIsNotNull(Call.getArgOperand(0)), Call.getType());
  });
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
    expandGlobalIds(M, entryOf(M).getArg(HeaderParameter));
    // A group that no item can see is a piece of the range, of any size.
    if (Function* LocalId = M.getFunction(names::LocalId); LocalId && !Kernel.observes_groups)
      LocalId->removeRetAttr(Attribute::Range);
    lowerSingleItemBuiltins(M);
    runPasses(M, "function(instcombine<no-verify-fixpoint>,simplifycfg)", &machine());

    Function& Entry = createGroupEntry(entryOf(M));
    Entry.setName(Entry.getName() + ".reach." + name());
    const ItemLoops Loops = createItemLoops(Entry, Assumed.group);
    Image.item_bytes = Loops.Bytes;
    for (Function& F : M)
      F.setNotConvergent();
    const bool IsAllVectors = vectoriseRows(Entry, Loops.Rows, Unit, machine(), Remarks);
    useVectorMathsForScalars(M, Unit);
    runPasses(M, "always-inline,globaldce", &machine());
    placeLocalMemory(Entry, Locals);
    runPasses(M, IsAllVectors ? VectorPipeline : "default<O3>", &machine());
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
