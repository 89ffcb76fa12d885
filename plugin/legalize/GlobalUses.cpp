#include "legalize/GlobalUses.h"

#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Analysis/ValueTracking.h>

#include <set>

using namespace llvm;

namespace reach {
namespace {

constexpr uint64_t PointerBytes = 8;

bool holdsPointer(Type* Whole) { return Whole->isPointerTy() || any_of(Whole->subtypes(), holdsPointer); }

void findPointers(const DataLayout& Layout, Type* Whole, uint64_t Start, std::vector<uint64_t>& Offsets) {
  if (!holdsPointer(Whole))
    return;
  if (auto* Record = dyn_cast<StructType>(Whole)) {
    for (const unsigned Index : seq(Record->getNumElements()))
      findPointers(Layout, Record->getElementType(Index),
                   Start + Layout.getStructLayout(Record)->getElementOffset(Index), Offsets);
  } else if (auto* Array = dyn_cast<ArrayType>(Whole)) {
    for (const uint64_t Index : seq(Array->getNumElements()))
      findPointers(Layout, Array->getElementType(), Start + (Index * Layout.getTypeAllocSize(Array->getElementType())),
                   Offsets);
  } else {
    Offsets.push_back(Start);
  }
}

/// Follows the variable's address through arithmetic, merges and calls.
class UseWalker {
public:
  explicit UseWalker(GlobalVariable& Variable) : Variable(Variable), Layout(Variable.getDataLayout()) {
    findPointers(Layout, Variable.getValueType(), 0, Pointers);
  }

  GlobalUses run() {
    Derived.insert(&Variable);
    for (size_t Next = 0; Next < Derived.size(); ++Next) {
      for (Use& Each : Derived[Next]->uses())
        visit(Each);
    }
    Result.FollowedPointers = HasEscaped ? Pointers : std::vector(Followed.begin(), Followed.end());
    Result.MayBeWritten |= HasEscaped;
    return Result;
  }

private:
  void noteRead(const Value& Address, std::optional<uint64_t> Bytes, bool IsPointer) {
    APInt Offset(64, 0);
    if (Address.stripAndAccumulateConstantOffsets(Layout, Offset, true) != &Variable || !Bytes) {
      if (IsPointer)
        Followed.insert(Pointers.begin(), Pointers.end());
      return;
    }
    const uint64_t Start = Offset.getZExtValue();
    for (auto At = lower_bound(Pointers, Start); At != Pointers.end() && *At + PointerBytes <= Start + *Bytes; ++At)
      Followed.insert(*At);
  }

  void noteWrite(Instruction& Write, const Value& Address) {
    SmallVector<const Value*> Objects;
    getUnderlyingObjects(&Address, Objects, nullptr, /*MaxLookup=*/0);
    const auto IsHostVariable = [](const Value* Object) {
      return isa<GlobalVariable>(Object) && cast<GlobalVariable>(Object)->hasAttribute(names::SnapshotAttribute);
    };
    if (all_of(Objects, IsHostVariable))
      Result.Writes.push_back(&Write);
    else
      Result.MayBeWritten = true;
  }

  void visitCall(CallBase& Call, Use& Operand) {
    Function* Callee = Call.getCalledFunction();
    if (auto* Copy = dyn_cast<MemTransferInst>(&Call)) {
      const std::optional<APInt> Bytes = Copy->getLengthInBytes();
      noteRead(*Operand, Bytes ? std::optional(Bytes->getZExtValue()) : std::nullopt, true);
    } else if (calleeName(Call) == names::Initialising) {
      Result.IsInitialised = true;
    } else if (Callee && !Callee->isDeclaration() && Call.isArgOperand(&Operand)) {
      Derived.insert(Callee->getArg(Call.getArgOperandNo(&Operand)));
    } else if (Call.getType()->isPointerTy()) {
      Derived.insert(&Call);
    } else if (!isAssumeLikeIntrinsic(&Call) && calleeName(Call) != names::Site) {
      HasEscaped = true;
    }
  }

  void visit(Use& Operand) {
    User* Each = Operand.getUser();
    auto* I = dyn_cast<Instruction>(Each);
    if (I && writtenOperand(*I) == static_cast<int>(Operand.getOperandNo())) {
      noteWrite(*I, *Operand);
    } else if (auto* Load = dyn_cast<LoadInst>(Each)) {
      noteRead(*Operand, Layout.getTypeStoreSize(Load->getType()),
               holdsPointer(Load->getType()) || any_of(Load->users(), IsaPred<IntToPtrInst>));
    } else if (isa<GEPOperator, PHINode, SelectInst, FreezeInst>(Each)) {
      Derived.insert(Each);
    } else if (auto* Call = dyn_cast<CallBase>(Each)) {
      visitCall(*Call, Operand);
    } else if (!isa<ICmpInst>(Each)) {
      HasEscaped = true;
    }
  }

  GlobalVariable& Variable;
  const DataLayout& Layout;
  std::vector<uint64_t> Pointers;
  std::set<uint64_t> Followed;
  SetVector<Value*> Derived;
  bool HasEscaped = false;
  GlobalUses Result;
};

} // namespace

int writtenOperand(const Instruction& I) {
  if (isa<StoreInst>(I))
    return 1;
  if (const auto* Call = dyn_cast<IntrinsicInst>(&I); Call && Call->getIntrinsicID() == Intrinsic::masked_store)
    return 1;
  return isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(I) ? 0 : -1;
}

GlobalUses analyseUses(GlobalVariable& Variable) {
  Variable.removeDeadConstantUsers();
  return UseWalker(Variable).run();
}

} // namespace reach
