#include "extract/Importer.h"

#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace reach {
namespace {

constexpr RemapFlags MappingFlags = RF_NoModuleLevelChanges;

/// What a label's address is on the device: computed gotos become switches.
ConstantInt* labelNumber(BasicBlock& Label) {
  const auto Index = std::distance(Label.getParent()->begin(), Label.getIterator());
  return ConstantInt::get(Type::getInt64Ty(Label.getContext()), Index + 1);
}

void lowerComputedGotos(Function& F) {
  for (IndirectBrInst* Goto : collect<IndirectBrInst>(F)) {
    Builder B(Goto);
    auto* Nowhere = BasicBlock::Create(F.getContext(), "", &F);
    Builder(Nowhere).CreateUnreachable();
    SwitchInst* Switch = B.CreateSwitch(B.CreatePtrToInt(Goto->getAddress(), B.getInt64Ty()), Nowhere);
    for (BasicBlock* Label : successors(Goto)) {
      if (Switch->findCaseDest(Label))
        Label->removePredecessor(Goto->getParent(), /*KeepOneInputPHIs=*/true);
      else
        Switch->addCase(labelNumber(*Label), Label);
    }
    Goto->eraseFromParent();
  }
}

/// Null for an indirect call. Of a function with versions for several CPUs, it is the default, which the resolver tries
/// last.
Function* directCallee(CallBase& Call) {
  Value* Called = Call.getCalledOperand()->stripPointerCastsAndAliases();
  auto* Versions = dyn_cast<GlobalIFunc>(Called);
  if (Function* Resolver = Versions ? Versions->getResolverFunction() : nullptr) {
    cantFail(Resolver->materialize());
    if (auto* Last = Resolver->empty() ? nullptr : dyn_cast<ReturnInst>(Resolver->back().getTerminator()))
      Called = Last->getReturnValue();
  }
  return dyn_cast<Function>(Called);
}

} // namespace

Constant* syntheticAddress(LLVMContext& Context, StringRef Name, uint64_t Offset) {
  // Bit 62 alone makes an x86-64 address invalid. An odd one would read as a virtual member function.
  const uint64_t Address = (uint64_t{1} << 62U) | ((xxh3_64bits(Name) >> 8U << 4U) + Offset);
  return ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(Context), Address), PointerType::get(Context, 0));
}

Function& Importer::callee(Function& F) {
  auto* Resolved = dyn_cast<Function>(&Source.resolve(F));
  Function& Definition = Resolved ? *Resolved : F;
  if (Value* Known = Clones.lookup(&Definition))
    return *cast<Function>(Known);

  Function* Clone = Definition.hasLocalLinkage() ? nullptr : Device.getFunction(Definition.getName());
  if (!Clone || !Clone->isDeclaration() || Clone->getFunctionType() != Definition.getFunctionType())
    Clone = Function::Create(Definition.getFunctionType(), Function::ExternalLinkage, Definition.getName(), Device);
  Clones[&Definition] = Clone;
  if (Definition.isIntrinsic())
    return *Clone;
  Clone->setAttributes(Definition.getAttributes());
  if (!Definition.isDeclaration() && !Definition.hasFnAttribute(names::HostOnlyAttribute))
    PendingBodies.emplace_back(&Definition, Clone);
  return *Clone;
}

Constant* Importer::address(GlobalValue& Global, uint64_t Offset) {
  GlobalValue& Definition = Source.resolve(Global);
  if (Value* Known = Addresses.lookup({&Definition, Offset}))
    return cast<Constant>(Known);
  const StringRef Symbol = Source.hostSymbol(Definition);
  Constant* Address = nullptr;
  // The vtables of type_info objects are never used, and would give constants addresses to fill in.
  if (Symbol.empty() || Symbol.starts_with("_ZTVN10__cxxabiv1")) {
    Address = syntheticAddress(Device.getContext(), Definition.getName(), Offset);
  } else {
    auto* Marker = new GlobalVariable(Device, Type::getInt8Ty(Device.getContext()), /*isConstant=*/true,
                                      GlobalValue::ExternalLinkage, nullptr, "address." + Symbol);
    Marker->addAttribute(names::AddressAttribute, Symbol);
    Marker->addAttribute(names::OffsetAttribute, std::to_string(Offset));
    Marker->setAlignment(
        Align(isa<Function>(Definition) ? cast<Function>(Definition).getAlign().valueOrOne() : Align(8)));
    Address = Marker;
  }
  Addresses[{&Definition, Offset}] = Address;
  Sources[Address] = &Definition;
  return Address;
}

Constant* Importer::constant(Constant& Value) { return MapValue(&Value, Values, MappingFlags, nullptr, this); }

/// A type_info that the host's C++ library defines, such as that of int, holds little more than its name.
Constant* Importer::typeInfoByName(GlobalVariable& Declaration) {
  return ConstantStruct::getAnon({syntheticAddress(Device.getContext(), "type_info"),
                                  createString(Device, Declaration.getName().drop_front(StringRef("_ZTI").size()))});
}

Constant* Importer::variable(GlobalVariable& Global) {
  if (Value* Known = Clones.lookup(&Global))
    return cast<Constant>(Known);
  if (Global.getName().starts_with(names::ItemPrefix))
    return itemVariable(Device, Global.getName(), Global.getValueType());

  const bool IsCopied = Global.isConstant() && Global.hasInitializer() && !Global.isThreadLocal();
  Constant* Made = Global.isDeclaration() && Global.getName().starts_with("_ZTI") ? typeInfoByName(Global) : nullptr;
  auto* Clone = new GlobalVariable(Device, Made ? Made->getType() : Global.getValueType(), IsCopied || Made,
                                   IsCopied || Made ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage, Made,
                                   Global.getName(), nullptr, Global.getThreadLocalMode());
  Clone->setAlignment(Global.getAlign());
  if (IsCopied) {
    Clone->setUnnamedAddr(Global.getUnnamedAddr());
    PendingInitializers.emplace_back(&Global, Clone);
  } else if (!Made) {
    Clone->setAttributes(Global.getAttributes());
    Clone->addAttribute(names::SnapshotAttribute, Source.hostSymbol(Global));
  }
  Clones[&Global] = Clone;
  Sources[Clone] = &Global;
  return Clone;
}

Value* Importer::materialize(Value* V) {
  if (auto* Label = dyn_cast<BlockAddress>(V))
    return ConstantExpr::getIntToPtr(labelNumber(*Label->getBasicBlock()), V->getType());
  if (!isa<Constant>(V) || !V->getType()->isPointerTy())
    return nullptr;

  APInt Offset(64, 0);
  auto* Base = dyn_cast<GlobalValue>(V);
  if (isa<GEPOperator>(V))
    Base = dyn_cast<GlobalValue>(V->stripAndAccumulateConstantOffsets(Device.getDataLayout(), Offset, true));
  if (!Base || (Base != V && !isVtable(*Base)))
    return nullptr;

  GlobalValue& Definition = Source.resolve(*Base);
  if (auto* Variable = dyn_cast<GlobalVariable>(&Definition); Variable && !isVtable(*Variable))
    return variable(*Variable);
  NamedOnDevice.insert(&Definition);
  return address(Definition, Offset.getZExtValue());
}

void Importer::cloneBody(Function& From, Function& To) {
  cantFail(From.materialize());
  To.setLinkage(GlobalValue::InternalLinkage);
  for (auto [Old, New] : zip(From.args(), To.args()))
    Values[&Old] = &New;
  for (BasicBlock& Block : From)
    Values[&Block] = CloneBasicBlock(&Block, Values, "", &To);

  for (Instruction& I : instructions(To)) {
    I.dropDbgRecords();
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_prof,
                                   LLVMContext::MD_range, LLVMContext::MD_loop, LLVMContext::MD_noundef,
                                   LLVMContext::MD_nontemporal, LLVMContext::MD_unpredictable});
    I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    auto* Call = dyn_cast<CallBase>(&I);
    auto* Callee = Call ? directCallee(*Call) : nullptr;
    if (Callee)
      Call->setCalledOperand(PoisonValue::get(Callee->getType()));
    RemapInstruction(&I, Values, MappingFlags, nullptr, this);
    if (Callee)
      Call->setCalledOperand(&callee(*Callee));
  }
  Values.clear(); // Passes may erase what it holds before the next body is cloned.

  if (From.hasPersonalityFn())
    To.setPersonalityFn(cast<Constant>(
        Device.getOrInsertFunction("__gxx_personality_v0", Type::getInt32Ty(Device.getContext())).getCallee()));
  lowerComputedGotos(To);
  Lines.adopt(From, To);
}

void Importer::finishInitializers() {
  while (!PendingInitializers.empty()) {
    const auto [From, To] = PendingInitializers.pop_back_val();
    To->setInitializer(constant(*From->getInitializer()));
  }
  Values.clear();
}

Function* Importer::cloneNext() {
  finishInitializers();
  if (PendingBodies.empty()) {
    for (Function& Declared : Device) {
      GlobalValue* Own =
          Declared.isDeclaration() && !Declared.use_empty() ? Source.findInLibrary(Declared.getName()) : nullptr;
      auto* Definition = Own ? dyn_cast<Function>(&Source.resolve(*Own)) : nullptr;
      if (!Definition || Definition->getFunctionType() != Declared.getFunctionType())
        continue;
      Declared.setAttributes(Definition->getAttributes());
      Clones[Definition] = &Declared;
      PendingBodies.emplace_back(Definition, &Declared);
    }
  }
  if (PendingBodies.empty())
    return nullptr;
  const auto [From, To] = PendingBodies.front();
  PendingBodies.pop_front();
  cloneBody(*From, *To);
  finishInitializers();
  return To;
}

} // namespace reach
