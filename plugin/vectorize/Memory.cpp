// A load or store is one access where its addresses are affine with a small stride, and a gather or scatter otherwise.
#include "vectorize/Lanes.h"
#include "vectorize/Repeats.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace reach {
namespace {

class Access {
public:
  Access(Lanes& State, Instruction& Old, Value* Streams = nullptr)
      : State(State), B(State.B), Old(Old), Address(getLoadStorePointerOperand(&Old)), Element(getLoadStoreType(&Old)),
        Size(static_cast<int64_t>(Old.getDataLayout().getTypeAllocSize(Element))),
        Alignment(getLoadStoreAlignment(&Old)), Streams(Streams) {
    // Any other type is packed differently in a vector.
    if (Old.getDataLayout().getTypeSizeInBits(Element) == static_cast<uint64_t>(8 * Size))
      Rule = State.affine(Address);
  }

  std::optional<bool> isDense() {
    if (!Rule)
      return findRepeats(State, Old).has_value();
    const std::optional<int64_t> Stride = Rule->constantStride();
    return Stride ? std::optional(*Stride % Size == 0 && *Stride / Size >= -1 && *Stride / Size <= MaxDenseStride)
                  : std::nullopt;
  }

  Value* run() {
    if (auto* Store = dyn_cast<StoreInst>(&Old))
      Stored = State.vector(Store->getValueOperand());
    const auto Anywhere = [&] { return scattered(State.vector(Address)); };
    if (const std::optional<Repeats> Found = Rule ? std::nullopt : findRepeats(State, Old))
      return State.choose(
          State.both(Found->Address.Holds, State.isFull()),
          [&] { return loadRepeats(State, cast<LoadInst>(Old), *Found); }, Anywhere);
    if (!Rule)
      return Anywhere();
    const auto Strided = [&] { return strided(); };
    const auto WithStride = [&]() -> Value* {
      if (State.Options.IsForThread)
        return strided();
      if (const std::optional<bool> Known = isDense())
        return *Known ? dense(*Rule->constantStride() / Size) : Strided();
      const auto Has = [&](int64_t Elements) { return B.CreateICmpEQ(Rule->Stride, B.getInt64(Elements * Size)); };
      const auto Broadcast = [&] {
        return State.choose(Stored ? B.getFalse() : Has(0), [&] { return dense(0); }, Strided, /*IsLikely=*/false);
      };
      return State.choose(Has(1), [&] { return dense(1); }, Broadcast, /*IsLikely=*/false);
    };
    return State.choose(Rule->Holds, WithStride, Anywhere);
  }

private:
  Instruction* describe(Instruction* New) {
    New->copyMetadata(Old, {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                            LLVMContext::MD_invariant_load});
    return New;
  }

  Value* one(Value* At, Value* Contents) {
    return describe(Stored ? static_cast<Instruction*>(B.CreateAlignedStore(Contents, At, Alignment))
                           : B.CreateAlignedLoad(Element, At, Alignment));
  }

  Value* scattered(Value* Addresses) {
    auto* Wide = cast<VectorType>(State.widen(Element));
    const TargetTransformInfo& Machine = State.Machine;
    if (Stored ? Machine.isLegalMaskedScatter(Wide, Alignment) : Machine.isLegalMaskedGather(Wide, Alignment))
      return Stored ? B.CreateMaskedScatter(Stored, Addresses, Alignment, State.mask())
                    : B.CreateMaskedGather(Wide, Addresses, Alignment, State.mask());

    return State.forEachLane(Old.getType(), {Addresses, Stored ? Stored : B.getFalse()},
                             [&](ArrayRef<Value*> Lane) { return one(Lane[0], Lane[1]); });
  }

  Value* strided() {
    // A GPU's compiler merges these where they are aligned, and shares those that neighbours repeat.
    if (!State.Options.IsForThread)
      return scattered(State.expand(*Rule));
    return State.forEachLane(Old.getType(),
                             {State.expand({B.getInt64(0), Rule->Stride, nullptr}), Stored ? Stored : B.getFalse()},
                             [&](ArrayRef<Value*> Lane) { return one(B.CreatePtrAdd(Rule->Base, Lane[0]), Lane[1]); });
  }

  Value* whole(Value* Start, Value* Contents) {
    if (!Stored)
      return describe(B.CreateAlignedLoad(State.widen(Element), Start, Alignment));
    return storeWhole(State, Size * State.Options.Width, Start, Alignment, Streams,
                      [&](Align Known) { return describe(B.CreateAlignedStore(Contents, Start, Known)); });
  }

  Value* dense(int64_t Stride) {
    const unsigned Width = State.Options.Width;
    if (Stride == 0 && !Stored)
      return State.splat(one(Rule->Base, nullptr));
    if (Stride == 0)
      return strided();

    // Where each lane's element is in the block that is accessed, and the reverse.
    const unsigned Length = Width * std::abs(Stride);
    SmallVector<int> Places;
    SmallVector<int> Owners(Length, static_cast<int>(Width));
    for (const unsigned Lane : seq(Width)) {
      Places.push_back(static_cast<int>(Stride < 0 ? Width - 1 - Lane : Lane * Stride));
      Owners[Places.back()] = static_cast<int>(Lane);
    }
    const auto Spread = [&](Value* Vector) {
      return !Vector || Stride == 1 ? Vector
                                    : B.CreateShuffleVector(Vector, Constant::getNullValue(Vector->getType()), Owners);
    };
    const auto Collect = [&](Value* Block) {
      return Stored || Stride == 1 ? Block : B.CreateShuffleVector(Block, Places);
    };
    Value* Start = Stride < 0 ? B.CreatePtrAdd(Rule->Base, B.getInt64(-Size * (Width - 1))) : Rule->Base;

    auto* Block = FixedVectorType::get(Element, Length);
    const bool CanMask = canMask(State, Old, Length);
    const auto Masked = [&]() -> Value* {
      if (!CanMask)
        return strided();
      return Collect(Stored ? B.CreateMaskedStore(Spread(Stored), Start, Alignment, Spread(State.mask()))
                            : B.CreateMaskedLoad(Block, Start, Alignment, Spread(State.mask())));
    };
    if (Length != Width || (State.Mask && CanMask && (!Stored || State.Options.IsPartial)))
      return Masked();
    return State.choose(
        State.isFull(), [&] { return Collect(whole(Start, Spread(Stored))); }, Masked, /*IsLikely=*/!CanMask);
  }

  Lanes& State;
  Builder& B;
  Instruction& Old;
  Value* Address;
  Type* Element;
  int64_t Size;
  Align Alignment;
  Value* Streams;
  std::optional<Affine> Rule;
  Value* Stored = nullptr;
};

} // namespace

bool canMask(Lanes& State, Instruction& Access, unsigned Length) {
  auto* Block = FixedVectorType::get(getLoadStoreType(&Access), Length);
  const Align Alignment = getLoadStoreAlignment(&Access);
  return isa<StoreInst>(Access) ? State.Machine.isLegalMaskedStore(Block, Alignment, 0)
                                : State.Machine.isLegalMaskedLoad(Block, Alignment, 0);
}

Value* storeWhole(Lanes& State, uint64_t Bytes, Value* Start, Align Alignment, Value* Streams,
                  function_ref<Instruction*(Align)> Store) {
  Builder& B = State.B;
  const auto Cached = [&] { return Store(Alignment); };
  const Align Line = commonAlignment(Align(CacheLineBytes), Bytes);
  if (!Streams || Line < CacheLineBytes / 2)
    return Cached();
  const auto Streamed = [&] {
    Store(Line)->setMetadata(LLVMContext::MD_nontemporal,
                             MDNode::get(B.getContext(), ConstantAsMetadata::get(B.getInt32(1))));
    // LLVM would merge two stores that differ only in their hint. The fence emits nothing.
    return B.CreateFence(AtomicOrdering::Release, SyncScope::SingleThread);
  };
  Value* IsAligned = B.CreateIsNull(B.CreateAnd(B.CreatePtrToInt(Start, B.getInt64Ty()), Line.value() - 1));
  return State.choose(B.CreateAnd(Streams, IsAligned), Streamed, Cached, /*IsLikely=*/false);
}

std::optional<bool> isDense(Lanes& State, Instruction& I) { return Access(State, I).isDense(); }

Value* widenLoad(Lanes& State, LoadInst& Load) { return Access(State, Load).run(); }

void widenStore(Lanes& State, StoreInst& Store, Value* Streams) { Access(State, Store, Streams).run(); }

} // namespace reach
