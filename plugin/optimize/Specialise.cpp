#include "optimize/Specialise.h"

#include "format/abi.hpp"
#include "legalize/Legalize.h"
#include "optimize/ArgumentWords.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace reach {
namespace {

void assumeGeometry(Function& Entry, const format::assumptions& Assumed) {
  constexpr uint64_t SmallRange = uint64_t{1} << 31U;
  SmallVector<format::known_word> Header;
  for (const auto [D, Size] : enumerate(Assumed.items))
    Header.push_back({{offsetof(abi::launch_header, global_size) + (D * sizeof(uint64_t)), sizeof(uint64_t)}, Size});
  for (const auto [D, Size] : enumerate(Assumed.group))
    Header.push_back({{offsetof(abi::launch_header, local_size) + (D * sizeof(uint32_t)), sizeof(uint32_t)}, Size});
  foldLoads(*Entry.getArg(0), Header);

  const auto DimensionOf = [](CallBase* Call) { return cast<ConstantInt>(Call->getArgOperand(0))->getZExtValue(); };
  Module& M = *Entry.getParent();
  for (const StringRef Name : {names::LocalId, names::GroupId, names::GlobalId}) {
    for (CallBase* Call : callsTo(M, Name)) {
      const uint64_t D = DimensionOf(Call);
      const uint64_t Items = !Assumed.items.empty()    ? Assumed.items[D]
                             : Assumed.has_small_range ? SmallRange
                                                       : INT64_MAX;
      const uint64_t Group = Assumed.group.empty() ? 0 : Assumed.group[D];
      const uint64_t End = Group == 0 || Name == names::GlobalId ? Items
                           : Name == names::LocalId              ? Group
                                                                 : divideCeil(Items, Group);
      if (End == 1)
        replace(*Call, ConstantInt::get(Call->getType(), 0));
      else
        Call->addRangeRetAttr(ConstantRange(APInt(64, 0), APInt(64, End)));
    }
  }
}

/// Says which accesses are to different buffers.
void assumePointers(Function& Entry, const format::kernel& Kernel, ArrayRef<format::known_pointer> Known) {
  LLVMContext& Context = Entry.getContext();
  MDBuilder Metadata(Context);
  MDNode* Domain = Metadata.createAnonymousAliasScopeDomain();
  MapVector<unsigned, MDNode*> Scopes;
  DenseMap<const Value*, unsigned> BufferOf;
  for (const auto& [Load, Word] : loadsFrom(*Entry.getArg(1))) {
    const size_t Index = find(Kernel.pointer_words, Word) - Kernel.pointer_words.begin();
    if (!Load->getType()->isPointerTy() || Index >= Known.size())
      continue;
    Load->setMetadata(LLVMContext::MD_align,
                      MDNode::get(Context, Metadata.createConstant(
                                               ConstantInt::get(Type::getInt64Ty(Context), Known[Index].alignment))));
    if (Known[Index].buffer != 0) {
      BufferOf[Load] = Known[Index].buffer;
      Scopes.try_emplace(Known[Index].buffer, Metadata.createAnonymousAliasScope(Domain));
    }
  }
  const auto BufferAt = [&](const Instruction& I) {
    SmallVector<const Value*> Objects;
    if (const Value* Address = getLoadStorePointerOperand(&I))
      getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
    return Objects.size() == 1 ? BufferOf.lookup(Objects.front()) : 0;
  };
  // With 0 among them, any buffer may be.
  SmallDenseSet<unsigned> Written;
  for (const Instruction& I : instructions(Entry)) {
    const bool IsOwn = isa<StoreInst>(I) && isa<AllocaInst, GlobalVariable>(getUnderlyingObject(I.getOperand(1), 0));
    if (I.mayWriteToMemory() && !IsOwn && !isAssumeLikeIntrinsic(&I) &&
        !calleeName(I).starts_with(names::BuiltinPrefix))
      Written.insert(BufferAt(I));
  }
  for (Instruction& I : instructions(Entry)) {
    const unsigned Buffer = BufferAt(I);
    if (Buffer == 0)
      continue;
    if (!Written.contains(0) && !Written.contains(Buffer))
      I.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
    SmallVector<llvm::Metadata*> Others;
    for (const auto& [Number, Scope] : Scopes) {
      if (Number != Buffer)
        Others.push_back(Scope);
    }
    I.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(Context, Scopes[Buffer]));
    I.setMetadata(LLVMContext::MD_noalias, MDNode::get(Context, Others));
  }
}

} // namespace

void specialise(Module& M, const format::kernel& Kernel, const format::assumptions& Assumed) {
  if (Assumed == format::assumptions{})
    return;
  Function& Entry = entryOf(M);
  foldArgumentWords(Entry, Assumed.words);
  assumeGeometry(Entry, Assumed);
  assumePointers(Entry, Kernel, Assumed.pointers);
  runPasses(M, "ipsccp,thinlto-pre-link<O3>,function(loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,early-cse,"
               "instcombine<no-verify-fixpoint>,simplifycfg),globaldce");
}

} // namespace reach
