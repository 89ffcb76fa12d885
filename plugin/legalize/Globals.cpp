// The data block holds, in this order: constants that hold pointers, with what they point to; the host's addresses of
// functions and vtables; statics that the kernel may initialise; and the other host variables, which are read-only.
#include "legalize/GlobalUses.h"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace reach {
namespace {

constexpr uint64_t PointerBytes = 8;

void findGlobalsIn(Constant& Value, SetVector<GlobalVariable*>& Found) {
  if (auto* Variable = dyn_cast<GlobalVariable>(&Value)) {
    Found.insert(Variable);
    return;
  }
  for (Use& Operand : Value.operands())
    findGlobalsIn(*cast<Constant>(Operand), Found);
}

class DataBlockBuilder {
public:
  DataBlockBuilder(Module& M, format::kernel& Kernel, Problems& Found)
      : M(M), Layout(M.getDataLayout()), Kernel(Kernel), Data(Kernel.data), Found(Found) {}

  void run() {
    placeConstantsAndAddresses();
    Data.initial.resize(Data.size);
    MapVector<GlobalVariable*, GlobalUses> Uses;
    for (GlobalVariable& Variable : M.globals()) {
      if (Variable.hasAttribute(names::SnapshotAttribute) && !Variable.hasZeroLiveUses())
        Uses[&Variable] = analyseUses(Variable);
    }
    placeSnapshots(Uses, /*AreInitialised=*/true);
    const uint64_t ReadOnlyStart = Data.size;
    placeSnapshots(Uses, /*AreInitialised=*/false);
    pairStaticsWithGuards(Uses);
    fillInitialPart();

    // A pointer in one snapshot is redirected if it points to another, so it too can lead to a write.
    if (Data.size != ReadOnlyStart && any_of(Uses.values(), [](const GlobalUses& Each) {
          return Each.MayBeWritten || !Each.FollowedPointers.empty();
        }))
      checkWrites(ReadOnlyStart);
    for (const auto& [Variable, Offset] : Offsets) {
      const auto Use = Uses.find(Variable);
      redirectUses(*Variable, Offset, Use == Uses.end() || !Use->second.IsInitialised);
    }
    replaceCalls(M, names::Initialising, [](Builder&, CallBase& Call) { return Call.getArgOperand(0); });
  }

private:
  static bool isAddress(const GlobalVariable& Variable) { return Variable.hasAttribute(names::AddressAttribute); }

  uint64_t place(GlobalVariable& Variable) {
    const bool IsAddress = isAddress(Variable);
    const uint64_t Offset = alignTo(Data.size, IsAddress ? Align(PointerBytes) : Layout.getPreferredAlign(&Variable));
    Data.size =
        Offset + std::max<uint64_t>(1, IsAddress ? PointerBytes : Layout.getTypeAllocSize(Variable.getValueType()));
    return Offsets[&Variable] = Offset;
  }

  uint32_t symbolOf(const GlobalVariable& Variable, StringRef Attribute) {
    const std::string Name = Variable.getAttribute(Attribute).getValueAsString().str();
    const auto [Known, IsNew] = SymbolNumbers.try_emplace(Name, Kernel.symbols.size());
    if (IsNew)
      Kernel.symbols.push_back(Name);
    return Known->second;
  }

  void placeConstantsAndAddresses() {
    SetVector<GlobalVariable*> Moved;
    for (GlobalVariable& Variable : M.globals()) {
      SetVector<GlobalVariable*> Referenced;
      if (Variable.hasInitializer())
        findGlobalsIn(*Variable.getInitializer(), Referenced);
      if (!Referenced.empty() || (isAddress(Variable) && !Variable.hasZeroLiveUses()))
        Moved.insert(&Variable);
      Moved.insert_range(make_filter_range(Referenced, [](GlobalVariable* Each) { return Each->hasInitializer(); }));
    }
    for (GlobalVariable* Variable : Moved)
      place(*Variable);
  }

  void placeSnapshots(const MapVector<GlobalVariable*, GlobalUses>& Uses, bool AreInitialised) {
    for (const auto& [Variable, Use] : Uses) {
      if (Use.IsInitialised != AreInitialised)
        continue;
      const std::string Name = sourceName(Variable->getName());
      for (const Instruction* Write : Use.Writes)
        report(Found, *Write, "a kernel cannot write to the global '" + Name + "'",
               "a kernel gets a copy of each global that it reads; keep results in a buffer and pass its pointer");
      SnapshotNumbers[Variable->getName()] = Data.snapshots.size();
      Data.snapshots.push_back({Name, symbolOf(*Variable, names::SnapshotAttribute), place(*Variable),
                                Layout.getTypeAllocSize(Variable->getValueType()), Use.FollowedPointers});
    }
  }

  void pairStaticsWithGuards(const MapVector<GlobalVariable*, GlobalUses>& Uses) {
    for (const auto& [Variable, Use] : Uses) {
      StringRef Name = Variable->getName();
      if (!Use.IsInitialised || !Variable->hasAttribute(names::ConstantStaticAttribute) || !Name.consume_front("_Z"))
        continue;
      if (const auto Guard = SnapshotNumbers.find(("_ZGV" + Name).str()); Guard != SnapshotNumbers.end())
        Data.snapshots[SnapshotNumbers[Variable->getName()]].guard = Guard->second;
    }
  }

  void relocate(uint64_t At, GlobalVariable& Target, uint64_t Addend) {
    if (!isAddress(Target)) {
      Data.relocations.push_back({At, format::no_symbol, Offsets.lookup(&Target) + Addend});
      return;
    }
    const uint64_t Offset = std::stoull(Target.getAttribute(names::OffsetAttribute).getValueAsString().str());
    Data.relocations.push_back({At, symbolOf(Target, names::AddressAttribute), Offset + Addend});
  }

  void write(Constant& Value, uint64_t At) {
    GlobalValue* Target = nullptr;
    APInt Addend;
    if (isa<ConstantAggregate>(Value)) {
      auto* Record = dyn_cast<StructType>(Value.getType());
      for (const Use& Element : Value.operands()) {
        const unsigned Index = Element.getOperandNo();
        write(*cast<Constant>(Element), At + (Record ? Layout.getStructLayout(Record)->getElementOffset(Index)
                                                     : Index * Layout.getTypeAllocSize(Element->getType())));
      }
    } else if (IsConstantOffsetFromGlobal(&Value, Target, Addend, Layout)) {
      relocate(At, *cast<GlobalVariable>(Target), Addend.getZExtValue());
    } else {
      const std::string Bytes = bytesOf(Value, Layout);
      std::ranges::copy(Bytes, &Data.initial[At]);
    }
  }

  void fillInitialPart() {
    for (const auto& [Variable, Offset] : Offsets) {
      if (isAddress(*Variable))
        relocate(Offset, *Variable, 0);
      else if (Variable->hasInitializer())
        write(*Variable->getInitializer(), Offset);
    }
    for (GlobalVariable* Variable : Offsets.keys()) {
      if (Variable->hasInitializer())
        Variable->setInitializer(PoisonValue::get(Variable->getValueType()));
    }
  }

  Value* blockIn(Function& F) {
    Value*& Block = Blocks[&F];
    if (!Block) {
      Builder B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Value* Start = B.CreateLoad(B.getPtrTy(), itemVariable(M, names::ItemData, B.getPtrTy()));
      Block = callByName(B, names::AssumeGlobal, B.getPtrTy(), {Start});
    }
    return Block;
  }

  void checkWrites(uint64_t ReadOnlyStart) {
    for (Function* F : definitions(M)) {
      for (Instruction* I : collect(*F)) {
        const int Operand = writtenOperand(*I);
        if (Operand < 0 || isa<AllocaInst, GlobalVariable>(getUnderlyingObject(I->getOperand(Operand))))
          continue;
        Value* Block = blockIn(*F);
        Builder B(I);
        Value* Distance =
            B.CreateSub(B.CreatePtrDiff(B.getInt8Ty(), I->getOperand(Operand), Block), B.getInt64(ReadOnlyStart));
        Value* IsInside = B.CreateICmpULT(Distance, B.getInt64(Data.size - ReadOnlyStart));
        if (auto* Bulk = dyn_cast<MemIntrinsic>(I))
          IsInside = B.CreateAnd(IsInside, B.CreateIsNotNull(Bulk->getLength()));
        failIf(IsInside, *I, format::failure_kind::global_write);
      }
    }
  }

  void redirectUses(GlobalVariable& Variable, uint64_t Offset, bool IsInvariant) {
    for (Function* F : functionsUsing(Variable)) {
      for (LoadInst* Load : collect<LoadInst>(*F)) {
        if (IsInvariant && getUnderlyingObject(Load->getPointerOperand()) == &Variable)
          Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(M.getContext(), {}));
      }
      auto* Block = cast<Instruction>(blockIn(*F));
      Builder B(Block->getNextNode());
      Value* Address = isAddress(Variable) ? loadInvariant(B, B.getPtrTy(), Block, Offset)
                                           : B.CreateInBoundsPtrAdd(Block, B.getInt64(Offset));
      Variable.replaceUsesWithIf(Address, [&](Use& Each) {
        return isa<Instruction>(Each.getUser()) && cast<Instruction>(Each.getUser())->getFunction() == F;
      });
    }
  }

  Module& M;
  const DataLayout& Layout;
  format::kernel& Kernel;
  format::data_block& Data;
  Problems& Found;
  MapVector<GlobalVariable*, uint64_t> Offsets;
  StringMap<uint32_t> SymbolNumbers;
  StringMap<uint32_t> SnapshotNumbers;
  DenseMap<Function*, Value*> Blocks;
};

} // namespace

void lowerGlobals(Module& M, format::kernel& Kernel, Problems& Found) { DataBlockBuilder(M, Kernel, Found).run(); }

} // namespace reach
