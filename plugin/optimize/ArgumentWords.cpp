#include "optimize/ArgumentWords.h"

#include "support/IR.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace reach {
namespace {

/// A launch compares each, so there is a limit.
constexpr size_t MaxWords = 48;

/// Whether an integer leads to an address, a branch or a divisor. One that is only data is not worth knowing.
bool decidesShape(LoadInst& Load) {
  SmallSetVector<Instruction*, 16> Reached;
  Reached.insert(&Load);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    for (const Use& Each : Reached[Next]->uses()) {
      auto* I = cast<Instruction>(Each.getUser());
      if (isa<GetElementPtrInst, BranchInst, SwitchInst, MemIntrinsic>(I) ||
          (I->isIntDivRem() && Each.getOperandNo() == 1))
        return true;
      if (I->getType()->isIntegerTy())
        Reached.insert(I);
    }
  }
  return false;
}

} // namespace

SmallVector<WordLoad> loadsFrom(Argument& Block) {
  const DataLayout& Layout = Block.getParent()->getDataLayout();
  SmallVector<WordLoad> Found;
  for (LoadInst* Load : collect<LoadInst>(*Block.getParent())) {
    int64_t Offset = 0;
    const uint64_t Size = Layout.getTypeStoreSize(Load->getType());
    if (GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Offset, Layout) == &Block && Offset >= 0 &&
        Size <= sizeof(uint64_t))
      Found.push_back({Load, {static_cast<uint64_t>(Offset), static_cast<uint8_t>(Size)}});
  }
  return Found;
}

void foldLoads(Argument& Block, ArrayRef<format::known_word> Known) {
  DenseMap<uint64_t, uint8_t> Bytes;
  for (const auto& [Word, Value] : Known) {
    for (const unsigned Byte : seq<unsigned>(Word.size))
      Bytes[Word.offset + Byte] = Value >> (8 * Byte);
  }
  for (const auto& [Load, Word] : loadsFrom(Block)) {
    const auto Offsets = seq(Word.offset, Word.offset + Word.size);
    if (Load->getType()->isPointerTy() || !all_of(Offsets, [&](uint64_t At) { return Bytes.contains(At); }))
      continue;
    const auto Loaded = map_to_vector(Offsets, [&](uint64_t At) { return Bytes[At]; });
    Constant* Contents = ConstantDataArray::get(Load->getContext(), Loaded);
    if (Constant* Value = ConstantFoldLoadFromConst(Contents, Load->getType(), Load->getDataLayout()))
      replace(*Load, Value);
  }
}

void foldArgumentWords(Function& Entry, ArrayRef<format::known_word> Known) { foldLoads(*Entry.getArg(1), Known); }

void findArgumentWords(Function& Entry, format::kernel& Kernel) {
  for (const auto& [Load, Word] : loadsFrom(*Entry.getArg(1))) {
    const bool IsPointer = Load->getType()->isPointerTy();
    std::vector<format::argument_word>& Words = IsPointer ? Kernel.pointer_words : Kernel.shape_words;
    if (Words.size() < MaxWords && Word.offset + Word.size <= Kernel.signature.size && !is_contained(Words, Word) &&
        (IsPointer || (Load->getType()->isIntegerTy() && decidesShape(*Load))))
      Words.push_back(Word);
  }
}

} // namespace reach
