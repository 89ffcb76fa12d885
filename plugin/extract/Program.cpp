#include "extract/Program.h"

#include "support/IR.h"
#include "support/Libraries.h"
#include "support/Names.h"

using namespace llvm;

namespace reach {
namespace {

constexpr int64_t SlotBytes = 8;

/// Of two symbols with one name, the linker keeps the one with the greater strength.
int strength(const GlobalValue& Global) {
  if (Global.isDeclaration())
    return 0;
  if (Global.hasAvailableExternallyLinkage())
    return 1;
  return Global.isWeakForLinker() ? 2 : 3;
}

bool takesAddress(const Use& Operand) {
  const User* Each = Operand.getUser();
  if (const auto* Call = dyn_cast<CallBase>(Each)) {
    const StringRef Callee = calleeName(*Call);
    return !Call->isCallee(&Operand) && !Callee.starts_with("__cxa_") && !Callee.starts_with("__ubsan_") &&
           Callee != names::KernelRecord;
  }
  if (const auto* Variable = dyn_cast<GlobalVariable>(Each))
    return !isVtable(*Variable) && !Variable->getName().starts_with("llvm.");
  if (isa<Function>(Each) || isa<BlockAddress>(Each))
    return false;
  return !isa<Constant>(Each) || any_of(Each->uses(), takesAddress);
}

} // namespace

bool isVtable(const GlobalValue& Global) {
  return isa<GlobalVariable>(Global) && (Global.getName().starts_with("_ZTV") || Global.getName().starts_with("_ZTC"));
}

bool isAddressTaken(const GlobalValue& F) { return any_of(F.uses(), takesAddress); }

Constant* AddressPoint::slot(int64_t Distance) const {
  const uint64_t At = Offset + Distance;
  if (At < Begin || At >= End || Distance % SlotBytes != 0)
    return nullptr;
  Constant* Tables = Vtable->getInitializer();
  const StructLayout* Layout = Vtable->getDataLayout().getStructLayout(cast<StructType>(Tables->getType()));
  return Tables->getAggregateElement(Layout->getElementContainingOffset(Begin))
      ->getAggregateElement((At - Begin) / SlotBytes);
}

Program::Program(LLVMContext& Context, ArrayRef<Module*> UserModules) : Context(Context), UserModules(UserModules) {
  for (Module* Each : UserModules) {
    for (GlobalValue& Global : Each->global_values()) {
      if (Global.hasLocalLinkage())
        continue;
      GlobalValue*& Known = UserSymbols[Global.getName()];
      if (!Known || strength(Global) > strength(*Known))
        Known = &Global;
    }
  }
}

Module& Program::library() {
  if (!DeviceLibrary)
    DeviceLibrary = loadLibrary(Library::Device, Context);
  return *DeviceLibrary;
}

GlobalValue* Program::findInLibrary(StringRef Name) {
  GlobalValue* Found = isInDeviceLibrary(Name) ? library().getNamedValue(Name) : nullptr;
  return Found && !Found->isDeclaration() && !Found->hasLocalLinkage() ? Found : nullptr;
}

GlobalValue& Program::resolve(GlobalValue& Global) {
  GlobalValue* Best = &Global;
  if (!Global.hasLocalLinkage()) {
    if (GlobalValue* Users = UserSymbols.lookup(Global.getName()))
      Best = Users;
    // The library's own definitions replace the host's, such as a replaced operator new. Its copies of templates and
    // inline functions serve only where the program has none.
    if (GlobalValue* Own = findInLibrary(Global.getName()); Own && (!Own->isWeakForLinker() || Best->isDeclaration()))
      Best = Own;
  }
  if (auto* Alias = dyn_cast<GlobalAlias>(Best)) {
    if (auto* Aliasee = dyn_cast<GlobalValue>(Alias->getAliasee()))
      return resolve(*Aliasee);
  }
  return *Best;
}

StringRef Program::hostSymbol(const GlobalValue& Global) const {
  const bool IsOnlyInLibrary = Global.getParent() == DeviceLibrary.get() && !Global.isDeclaration() &&
                               (Global.hasLocalLinkage() || !UserSymbols.contains(Global.getName()));
  return IsOnlyInLibrary ? "" : Global.getName();
}

ArrayRef<Function*> Program::addressTakenFunctions() {
  if (!AddressTaken) {
    FunctionSet Found;
    for (Module* Each : UserModules) {
      for (GlobalValue& Global : Each->global_values()) {
        const auto* F = dyn_cast<Function>(&Global);
        const bool IsTaken = isAddressTaken(Global) || (F && F->hasFnAttribute(names::AddressAttribute));
        if (auto* Definition = IsTaken ? dyn_cast<Function>(&resolve(Global)) : nullptr)
          Found.insert(Definition);
      }
    }
    AddressTaken = Found.takeVector();
  }
  return *AddressTaken;
}

void Program::indexVtables() {
  if (std::exchange(HasIndexedVtables, true))
    return;
  cantFail(library().materializeMetadata());
  SmallVector<Module*> All = UserModules;
  All.push_back(DeviceLibrary.get());
  for (Module* Each : All) {
    for (GlobalVariable& Vtable : Each->globals()) {
      if (!isVtable(Vtable) || !Vtable.hasInitializer() || !Vtable.getValueType()->isStructTy() ||
          &resolve(Vtable) != &Vtable)
        continue;
      SmallVector<MDNode*> Types;
      Vtable.getMetadata(LLVMContext::MD_type, Types);
      const auto OffsetOf = [](MDNode* Type) {
        return mdconst::extract<ConstantInt>(Type->getOperand(0))->getZExtValue();
      };
      std::ranges::sort(Types, {}, OffsetOf);

      // A vtable is a struct of tables, and the lowest typed offset in each is its address point. That can be the
      // table's end, but never its start.
      const StructLayout* Layout = Each->getDataLayout().getStructLayout(cast<StructType>(Vtable.getValueType()));
      AddressPoint Point;
      for (MDNode* Type : Types) {
        const uint64_t Offset = OffsetOf(Type);
        if (!Point.Vtable || Offset > Point.End) {
          const unsigned Table = Layout->getElementContainingOffset(Offset - 1);
          const uint64_t Begin = Layout->getElementOffset(Table);
          const uint64_t Slots = Vtable.getValueType()->getStructElementType(Table)->getArrayNumElements();
          Point = {&Vtable, Offset, Begin, Begin + (Slots * SlotBytes)};
          AddressPoints.push_back(Point);
        }
        SlotsByType[Type->getOperand(1)].push_back({Point, static_cast<int64_t>(Offset - Point.Offset)});
      }
    }
  }
}

ArrayRef<AddressPoint> Program::addressPoints() {
  indexVtables();
  return AddressPoints;
}

ArrayRef<Program::TypedSlot> Program::slotsOfType(Metadata* Type) {
  indexVtables();
  const auto Found = SlotsByType.find(Type);
  return Found != SlotsByType.end() ? ArrayRef<TypedSlot>(Found->second) : ArrayRef<TypedSlot>();
}

} // namespace reach
