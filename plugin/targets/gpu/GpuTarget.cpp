#include "targets/gpu/GpuTarget.h"

#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "legalize/LocalMemory.h"
#include "optimize/MergeItems.h"
#include "support/Names.h"
#include "support/Passes.h"
#include "targets/gpu/Lowering.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace reach {
namespace {

/// A pointer in the header or the arguments came from the host, so it is not to local or private memory.
void assumePassedPointersAreGlobal(Function& Entry) {
  for (LoadInst* Load : collect<LoadInst>(Entry)) {
    if (!Load->getType()->isPointerTy() || !isa<Argument>(getUnderlyingObject(Load->getPointerOperand())))
      continue;
    Builder B(Load->getNextNode());
    Value* Global = callByName(B, names::AssumeGlobal, Load->getType(), {Load});
    Load->replaceUsesWithIf(Global, [&](Use& Each) { return Each.getUser() != Global; });
  }
}

void moveToAddressSpace(GlobalVariable& Old, Constant* New) {
  Old.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(New, Old.getType()));
  Old.eraseFromParent();
}

} // namespace

Value* GpuTarget::isInRange(Builder& B, Value* Header, unsigned Dimension) {
  return B.CreateICmpULT(createGlobalId(B, Header, Dimension), loadGlobalSize(B, Header, Dimension));
}

/// Items past the end of the range do nothing.
void GpuTarget::guardRange(Builder& B, Value* Header, uint8_t Dimensions) {
  Function* Kernel = B.GetInsertBlock()->getParent();
  Value* IsInside = B.getTrue();
  for (const unsigned D : seq(abi::dimensions)) {
    if ((Dimensions >> D & 1U) != 0)
      IsInside = B.CreateAnd(isInRange(B, Header, D), IsInside);
  }
  auto* Inside = BasicBlock::Create(B.getContext(), "", Kernel);
  auto* Outside = BasicBlock::Create(B.getContext(), "", Kernel);
  Builder(Outside).CreateRetVoid();
  B.CreateCondBr(IsInside, Inside, Outside);
  B.SetInsertPoint(Inside);
}

Value* GpuTarget::wrapEntry(Module& M, const format::kernel& Kernel) {
  Function& Entry = entryOf(M);
  assumePassedPointersAreGlobal(Entry);
  Entry.setLinkage(Function::InternalLinkage);
  Entry.addFnAttr(Attribute::AlwaysInline);

  const format::signature& Signature = Kernel.signature;
  Builder B(M.getContext());
  Value* Header = createKernel(M, B, abi::parameter_bytes(Signature.size, Signature.alignment));
  Function* Launched = B.GetInsertBlock()->getParent();
  Launched->takeName(&Entry);
  Launched->setConvergent();
  Launched->setDoesNotThrow();
  if (DISubprogram* Source = Entry.getSubprogram()) {
    Launched->setSubprogram(MDNode::replaceWithDistinct(Source->clone()));
    B.SetCurrentDebugLocation(DILocation::get(M.getContext(), Source->getLine(), 0, Launched->getSubprogram()));
  }
  Value* Arguments = B.CreateInBoundsPtrAdd(Header, B.getInt64(sizeof(abi::launch_header)));
  if (abi::passes_indirectly(Signature.size, Signature.alignment))
    Arguments = callByName(B, names::AssumeGlobal, B.getPtrTy(),
                           {loadInvariant(B, B.getPtrTy(), Header, offsetof(abi::launch_header, arguments))});
  if (!Kernel.observes_groups)
    guardRange(B, Header, Kernel.dimensions_read);
  B.CreateCall(&Entry, {Header, Arguments})->setCallingConv(Entry.getCallingConv());
  B.CreateRetVoid();
  runPasses(M, "always-inline");
  return Header;
}

void GpuTarget::lowerSubgroupLayout(Module& M, Value* Header, unsigned Size) {
  const auto Item = [&](Builder& B) { return B.CreateTrunc(createLinearLocalId(B, Header), B.getInt32Ty()); };
  replaceCalls(M, names::SubgroupSize, [&](Builder& B, CallBase&) { return B.getInt32(Size); });
  replaceCalls(M, names::SubgroupLane, [&](Builder& B, CallBase&) { return B.CreateURem(Item(B), B.getInt32(Size)); });
  replaceCalls(M, names::SubgroupId, [&](Builder& B, CallBase&) { return B.CreateUDiv(Item(B), B.getInt32(Size)); });
}

void GpuTarget::lowerIds(Module& M, Value* Header, bool IsOneLaunch) {
  const auto DimensionOf = [](CallBase& Call) { return cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue(); };
  replaceCalls(M, names::HeapShard, [&](Builder& B, CallBase& Call) {
    Value* Mixed = B.getInt64(0);
    for (const unsigned D : reverse(seq(abi::dimensions)))
      Mixed = B.CreateAdd(B.CreateMul(Mixed, loadGlobalSize(B, Header, D)), createGlobalId(B, Header, D));
    return B.CreateTrunc(Mixed, Call.getType());
  });
  replaceCalls(M, names::LocalId,
               [&](Builder& B, CallBase& Call) { return B.CreateZExt(localId(B, DimensionOf(Call)), B.getInt64Ty()); });
  replaceCalls(M, names::GroupId, [&](Builder& B, CallBase& Call) {
    const uint64_t Offset = offsetof(abi::launch_header, first_group) + (DimensionOf(Call) * sizeof(uint64_t));
    Value* First = IsOneLaunch ? static_cast<Value*>(B.getInt64(0)) : loadInvariant(B, B.getInt64Ty(), Header, Offset);
    return B.CreateAdd(First, B.CreateZExt(groupIndex(B, DimensionOf(Call)), B.getInt64Ty()), "",
                       /*HasNUW=*/true, /*HasNSW=*/true);
  });
}

void GpuTarget::assignAddressSpaces(Module& M) {
  const auto Declare = [&](GlobalVariable& Like, Type* Contents, Constant* Initial, unsigned Space) {
    auto* New = new GlobalVariable(M, Contents, Like.isConstant(),
                                   Initial ? GlobalValue::InternalLinkage : GlobalValue::ExternalLinkage, Initial, "",
                                   nullptr, GlobalValue::NotThreadLocal, Space);
    New->setAlignment(Like.getAlign());
    // LLVM would otherwise split local memory into variables of any type, even those that a backend cannot declare.
    New->setExternallyInitialized(Initial && Space == Spaces.Local);
    New->takeName(&Like);
    return New;
  };
  Builder B(M.getContext());
  const LocalLayout Locals = layOutLocalMemory(M);
  GlobalVariable* Supplied = nullptr;
  if (launchSuppliesLocalMemory(Locals.Bytes)) {
    Supplied = new GlobalVariable(M, ArrayType::get(B.getInt8Ty(), 0), false, GlobalValue::ExternalLinkage, nullptr,
                                  SuppliedLocalMemory, nullptr, GlobalValue::NotThreadLocal, Spaces.Local);
    Supplied->setAlignment(Align(abi::max_local_alignment));
  }
  for (const auto& [Variable, Offset] : Locals.Offsets) {
    Type* Contents = Variable->getValueType();
    Constant* Initial = Variable->getName() == names::LaunchLocalVariable ? nullptr : UndefValue::get(Contents);
    moveToAddressSpace(*Variable, Supplied ? ConstantExpr::getGetElementPtr(B.getInt8Ty(), Supplied, B.getInt64(Offset))
                                           : Declare(*Variable, Contents, Initial, Spaces.Local));
  }
  for (GlobalVariable* Variable : to_vector(make_pointer_range(M.globals()))) {
    if (Variable->hasInitializer() && Variable->getAddressSpace() == 0)
      moveToAddressSpace(*Variable,
                         Declare(*Variable, Variable->getValueType(), Variable->getInitializer(), Spaces.Constant));
  }
  for (const auto& [Name, Space] :
       {std::pair(names::AssumeGlobal, Spaces.Global), {names::AssumeLocal, Spaces.Local}}) {
    replaceCalls(M, Name, [&](Builder& At, CallBase& Call) {
      return At.CreateAddrSpaceCast(At.CreateAddrSpaceCast(Call.getArgOperand(0), At.getPtrTy(Space)), Call.getType());
    });
  }
  for (Function* F : Spaces.Private != 0 ? definitions(M) : SmallVector<Function*>()) {
    for (AllocaInst* Old : collect<AllocaInst>(*F)) {
      if (Old->getAddressSpace() == Spaces.Private)
        continue;
      auto* New =
          new AllocaInst(Old->getAllocatedType(), Spaces.Private, nullptr, Old->getAlign(), "", Old->getIterator());
      relocateAlloca(*Old, [&](Builder& At) { return At.CreateAddrSpaceCast(New, At.getPtrTy()); });
    }
  }
}

Error GpuTarget::linkVendorMaths(Module& M, Library Vendor, StringRef Remedy,
                                 function_ref<std::string(StringRef, bool)> Rename) {
  const auto Needed =
      filter_to_vector(make_pointer_range(M), [](Function* F) { return isVendorMaths(*F) && !F->use_empty(); });
  if (Needed.empty())
    return Error::success();
  std::unique_ptr<Module> Maths = loadLibrary(Vendor, M.getContext());
  if (!Maths)
    return createStringError(name() + " has no '" + Needed.front()->getName() + "': " + Remedy);
  for (Function* F : Needed) {
    const bool IsFloat = F->getReturnType()->isFloatTy();
    F->setName(Rename(F->getName().drop_back(IsFloat ? 1 : 0), IsFloat));
  }
  Maths->setTargetTriple(M.getTargetTriple());
  Maths->setDataLayout(M.getDataLayout());
  if (Error Failure = Maths->materializeMetadata())
    return Failure;
  for (NamedMDNode& Each : make_early_inc_range(Maths->named_metadata()))
    Maths->eraseNamedMetadata(&Each);
  Function* Kernel = &entryOf(M);
  if (Linker::linkModules(M, std::move(Maths), Linker::LinkOnlyNeeded))
    return createStringError("cannot link the maths library of " + name());
  for (GlobalObject& Each : M.global_objects()) {
    if (!Each.isDeclaration() && &Each != Kernel)
      Each.setLinkage(GlobalValue::InternalLinkage);
    if (auto* F = dyn_cast<Function>(&Each)) {
      F->removeFnAttr("target-cpu");
      F->removeFnAttr("target-features");
    }
  }
  return Error::success();
}

void GpuTarget::finish(Module& M) { runPasses(M, "function(infer-address-spaces),default<O3>", &machine()); }

Error GpuTarget::lower(Module& M, const format::kernel& Kernel, const format::assumptions& Assumed,
                       format::image& Image) {
  replaceCalls(M, names::CurrentTarget,
               [&](Builder& B, CallBase&) { return B.getInt32(static_cast<uint32_t>(kind())); });
  if (!driverMakesLanes())
    mergeItems(M, Kernel, Assumed, machine(), Image);
  expandGlobalIds(M, entryOf(M).getArg(0), /*MayNarrow=*/!driverMakesLanes());
  prepare(M);
  if (softenFloats(M, !hasHalves())) {
    expandOperations(M);
    flatten(M, /*GenericSpace=*/0, hasHalves());
  }
  expandWideConversions(M);
  freezeLayout(M);

  Value* Header = wrapEntry(M, Kernel);
  lowerGroupOperations(entryOf(M), Header);
  lowerIds(M, Header, Assumed.has_small_range);
  scopeAtomics(M, DeviceScope);
  assignAddressSpaces(M);
  M.setTargetTriple(machine().getTargetTriple());
  M.setDataLayout(machine().createDataLayout());
  if (Error Failure = linkMaths(M))
    return Failure;
  // Once maths is inlined, each item's load sinks into a branch of its own.
  if (Image.merged_items != 1)
    runPasses(M, "function(infer-address-spaces,load-store-vectorizer)", &machine());
  finish(M);
  return Error::success();
}

} // namespace reach
