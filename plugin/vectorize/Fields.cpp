#include "vectorize/Fields.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// Shuffles grow with the square of an element's length, and gathers only with the length.
constexpr int64_t MaxLength = 12;
constexpr size_t MaxInstructionsSearched = 256;

/// In bytes. 0 for anything that cannot be a field.
int64_t fieldSize(Instruction& I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isAtomic())
    return 0;
  const unsigned Bits = getLoadStoreType(&I)->getPrimitiveSizeInBits();
  return Bits % 8 == 0 ? Bits / 8 : 0;
}

/// The lanes' elements, one after another.
class Elements {
public:
  Elements(Lanes& State, const FieldGroup& Group)
      : State(State), B(State.B), Group(Group), First(*Group.Fields.front().Access), Width(State.Options.Width),
        Block(FixedVectorType::get(getLoadStoreType(&First), Width * Group.Length)),
        Alignment(commonAlignment(getLoadStoreAlignment(&First), fieldSize(First))),
        Start(at(State.affine(getLoadStorePointerOperand(&First))->Base, -int64_t{Group.Fields.front().Place})) {}

  void load() {
    Value* All = State.choose(
        State.isFull(), [&] { return loadWhole(); },
        [&] { return takeApart(B.CreateMaskedLoad(Block, Start, Alignment, mask()), 0); }, /*IsLikely=*/false);
    for (const auto [Index, Each] : enumerate(Group.Fields))
      State.setVector(Each.Access,
                      B.CreateBitCast(B.CreateExtractValue(All, Index), State.widen(Each.Access->getType())));
  }

  void store(Value* Streams) {
    Type* Vector = State.widen(Block->getElementType());
    SmallVector<Value*> Parts(Group.Length, PoisonValue::get(Vector));
    for (const auto [Access, Place] : Group.Fields)
      Parts[Place] = B.CreateBitCast(State.vector(cast<StoreInst>(Access)->getValueOperand()), Vector);
    const auto Masked = [&]() -> Value* { return B.CreateMaskedStore(interleave(Parts), Start, Alignment, mask()); };
    const auto Whole = [&] {
      return storeWhole(State, Block->getPrimitiveSizeInBits() / 8, Start, Alignment, Streams,
                        [&](Align Known) { return B.CreateAlignedStore(interleave(Parts), Start, Known); });
    };
    State.choose(Group.Fields.size() == Group.Length ? State.isFull() : B.getFalse(), Whole, Masked,
                 /*IsLikely=*/false);
  }

private:
  Value* at(Value* Address, int64_t Fields) { return B.CreatePtrAdd(Address, B.getInt64(Fields * fieldSize(First))); }

  Value* interleave(ArrayRef<Value*> Parts) {
    return B.CreateShuffleVector(concatenateVectors(B, Parts), createInterleaveMask(Width, Group.Length));
  }

  Value* mask() {
    SmallVector<int> Owners(Block->getNumElements(), static_cast<int>(Width));
    for (const unsigned Lane : seq(Width)) {
      for (const Field& Each : Group.Fields)
        Owners[(Lane * Group.Length) + Each.Place] = static_cast<int>(Lane);
    }
    return B.CreateShuffleVector(State.mask(), State.splat(B.getFalse()), Owners);
  }

  /// What lies between two lanes' fields is safe to read, but what follows the last lane's is not. So the second half
  /// is read from that much earlier.
  Value* loadWhole() {
    const unsigned Used =
        max_element(Group.Fields, [](const Field& X, const Field& Y) { return X.Place < Y.Place; })->Place + 1;
    const unsigned Shift = Group.Length - Used;
    if (Shift == 0)
      return takeApart(B.CreateAlignedLoad(Block, Start, Alignment), 0);
    const unsigned Half = Block->getNumElements() / 2;
    Type* HalfBlock = FixedVectorType::get(Block->getElementType(), Half);
    return takeApart(concatenateVectors(B, {B.CreateAlignedLoad(HalfBlock, Start, Alignment),
                                            B.CreateAlignedLoad(HalfBlock, at(Start, Half - Shift), Alignment)}),
                     Shift);
  }

  /// Gives an array with a vector for each field.
  Value* takeApart(Value* Loaded, unsigned Shift) {
    Value* All = PoisonValue::get(ArrayType::get(State.widen(Block->getElementType()), Group.Fields.size()));
    for (const auto [Index, Each] : enumerate(Group.Fields)) {
      SmallVector<int, 16> Places = createStrideMask(Each.Place, Group.Length, Width);
      for (int& Place : drop_begin(Places, Width / 2))
        Place += static_cast<int>(Shift);
      All = B.CreateInsertValue(All, B.CreateShuffleVector(Loaded, Places), Index);
    }
    return All;
  }

  Lanes& State;
  Builder& B;
  const FieldGroup& Group;
  Instruction& First;
  unsigned Width;
  FixedVectorType* Block;
  Align Alignment;
  Value* Start;
};

} // namespace

/// The accesses like `First` that can join it, by their distance from it in fields.
std::map<int64_t, Instruction*> FieldAccesses::findNeighbours(Instruction& First, int64_t Length) {
  const int64_t Size = fieldSize(First);
  std::map<int64_t, Instruction*> Found{{0, &First}};
  const auto DistanceTo = [&](Instruction& I) -> std::optional<int64_t> {
    if (I.getOpcode() != First.getOpcode() || fieldSize(I) != Size || Groups.contains(&I))
      return std::nullopt;
    const std::optional<APInt> Bytes = Evolution.computeConstantDifference(
        Evolution.getSCEV(getLoadStorePointerOperand(&I)), Evolution.getSCEV(getLoadStorePointerOperand(&First)));
    if (!Bytes || Bytes->abs().uge(Length * Size) || Bytes->srem(Size) != 0)
      return std::nullopt;
    const int64_t Distance = Bytes->getSExtValue() / Size;
    const bool Fits = std::max(Distance, Found.rbegin()->first) - std::min(Distance, Found.begin()->first) < Length;
    return Fits && !Found.contains(Distance) ? std::optional(Distance) : std::nullopt;
  };

  SmallVector<Instruction*> Writes = PutOff;
  Instruction* I = First.getNextNode();
  for (size_t Searched = 0; I && Searched < MaxInstructionsSearched; I = I->getNextNode(), ++Searched) {
    if (!I->mayReadOrWriteMemory())
      continue;
    const std::optional<int64_t> Distance = DistanceTo(*I);
    if (isa<LoadInst>(First)) {
      const auto Changes = [&](Instruction* Each) {
        return isModSet(Aliases.getModRefInfo(Each, MemoryLocation::get(I)));
      };
      if (Distance && none_of(Writes, Changes))
        Found[*Distance] = I;
      else if (I->mayWriteToMemory())
        Writes.push_back(I);
    } else if (Distance) {
      Found[*Distance] = I;
    } else if (any_of(make_second_range(Found), [&](Instruction* Each) {
                 return isModOrRefSet(Aliases.getModRefInfo(I, MemoryLocation::get(Each)));
               })) {
      break;
    }
  }
  return Found;
}

bool FieldAccesses::takes(Instruction& I) {
  if (Groups.contains(&I))
    return true;
  const int64_t Size = fieldSize(I);
  if (Size == 0 || State.Options.IsForThread)
    return false;
  const std::optional<Affine> Rule = State.affine(getLoadStorePointerOperand(&I));
  const int64_t Stride = Rule && Rule->Holds == State.B.getTrue() ? Rule->constantStride().value_or(0) : 0;
  const int64_t Length = Stride / Size;
  if (Stride % Size != 0 || Length < 2 || Length > MaxLength)
    return false;

  const std::map<int64_t, Instruction*> Found = findNeighbours(I, Length);
  const auto Count = static_cast<int64_t>(Found.size());
  const bool NeedsMask = State.Mask || (isa<StoreInst>(I) && Count < Length);
  if (Length > MaxDenseStride * Count || (NeedsMask && !canMask(State, I, State.Options.Width * Length)))
    return false;
  const auto Group = std::make_shared<FieldGroup>(FieldGroup{.Length = static_cast<unsigned>(Length)});
  for (const auto& [Distance, Access] : Found) {
    Group->Fields.push_back({Access, static_cast<unsigned>(Distance - Found.begin()->first)});
    Groups[Access] = Group;
  }
  sort(Group->Fields, [](const Field& X, const Field& Y) { return X.Access->comesBefore(Y.Access); });
  return true;
}

void FieldAccesses::emit(Instruction& I, Value* Streams) {
  const std::shared_ptr<const FieldGroup> Group = Groups.lookup(&I);
  if (isa<LoadInst>(I)) {
    if (&I == Group->Fields.front().Access)
      Elements(State, *Group).load();
  } else if (&I != Group->Fields.back().Access) {
    PutOff.push_back(&I);
  } else {
    Elements(State, *Group).store(Streams);
    erase_if(PutOff, [&](Instruction* Each) { return Groups.lookup(Each) == Group; });
  }
}

} // namespace reach
