#include "targets/host/Steps.h"

#include "support/Names.h"
#include "vectorize/Vectorize.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;

namespace reach {
namespace {

constexpr unsigned MaxDepth = 32;

/// It counts in unsigned numbers, so that any constant may wrap.
class StepFinder {
public:
  using Step = std::optional<uint64_t>;

  explicit StepFinder(function_ref<bool(const Value&)> IsId) : IsId(IsId) {}

  Step find(const Value& V, unsigned Depth = 0) {
    if (IsId(V))
      return 1;
    const auto* I = dyn_cast<Instruction>(&V);
    if (!I)
      return 0;
    // What comes round a loop adds nothing.
    if (const auto [Known, IsNew] = Steps.try_emplace(I, 0); !IsNew)
      return Known->second;
    const Step Found = Depth < MaxDepth ? combine(*I, Depth + 1) : std::nullopt;
    return Steps[I] = Found;
  }

private:
  Step combine(const Instruction& I, unsigned Depth) {
    SmallVector<uint64_t> Of;
    for (const Value* Each : I.operand_values()) {
      const Step Found = find(*Each, Depth);
      if (!Found)
        return std::nullopt;
      Of.push_back(*Found);
    }
    const auto* Moving = find_if(Of, [](uint64_t Each) { return Each != 0; });
    if (Moving == Of.end())
      return 0;
    if (isa<PHINode, ZExtInst, SExtInst, TruncInst, FreezeInst, MinMaxIntrinsic>(I))
      return *Moving;
    if (isa<GetElementPtrInst>(I)) {
      auto Index = gep_type_begin(I);
      uint64_t Bytes = Of.front();
      for (const uint64_t Each : drop_begin(Of)) {
        Bytes += Each == 0 ? 0 : Each * Index.getSequentialElementStride(I.getDataLayout());
        ++Index;
      }
      return Bytes;
    }
    if (is_contained({Instruction::Add, Instruction::Or}, I.getOpcode()))
      return Of[0] + Of[1];
    if (I.getOpcode() == Instruction::Sub)
      return Of[0] - Of[1];
    const auto* Amount = isa<BinaryOperator>(I) ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    if (!Amount || Amount->getBitWidth() > 64)
      return std::nullopt;
    const int64_t Number = Amount->getSExtValue();
    if (I.getOpcode() == Instruction::Mul)
      return Of[0] * Number;
    if (I.getOpcode() == Instruction::Shl)
      return Of[0] << (Number & 63);
    // With a shift right or a mask, LLVM writes the extension of a truncation.
    if (I.getOpcode() == Instruction::AShr && cast<BinaryOperator>(I).isExact())
      return static_cast<int64_t>(Of[0]) >> (Number & 63);
    return I.getOpcode() == Instruction::And && Number >= INT32_MAX ? Step(Of[0]) : std::nullopt;
  }

  function_ref<bool(const Value&)> IsId;
  DenseMap<const Instruction*, Step> Steps;
};

} // namespace

bool followsId(const Value& V, const Value& Id) {
  const auto IsId = [&](const Value& Each) { return &Each == &Id; };
  return StepFinder(IsId).find(V).value_or(0) != 0;
}

bool accessesAcrossRows(Function& Entry) {
  const auto IdIn = [](uint64_t Dimension) {
    return [Dimension](const Value& V) {
      const auto* Call = dyn_cast<CallBase>(&V);
      return Call && calleeName(*Call) == names::GlobalId &&
             cast<ConstantInt>(Call->getArgOperand(0))->equalsInt(Dimension);
    };
  };
  const auto IsColumn = IdIn(0);
  const auto IsRow = IdIn(1);
  StepFinder Along(IsColumn);
  StepFinder Down(IsRow);
  const auto Distance = [](StepFinder& Finder, const Value& Address) {
    const uint64_t Bytes = Finder.find(Address).value_or(0);
    return std::min(Bytes, -Bytes);
  };
  return any_of(instructions(Entry), [&](const Instruction& I) {
    const Value* Address = getLoadStorePointerOperand(&I);
    return Address && Distance(Along, *Address) >= CacheLineBytes && Distance(Down, *Address) != 0 &&
           Distance(Down, *Address) < CacheLineBytes;
  });
}

} // namespace reach
