#include "format/archive.hpp"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {
namespace {

std::string textOf(const Value* String) {
  StringRef Text;
  return getConstantStringInfo(String, Text) ? Text.str() : "";
}

void returnInsteadOf(Instruction& At) {
  BasicBlock* Block = At.getParent();
  changeToUnreachable(&At);
  Block->back().eraseFromParent();
  Builder B(Block);
  createEarlyReturn(B);
}

} // namespace

void numberFailureSites(Module& M, format::kernel& Kernel) {
  StringMap<uint32_t> Numbers;
  for (const auto& [Index, Site] : enumerate(Kernel.failure_sites))
    Numbers[format::to_bytes(Site)] = Index + 1;
  replaceCalls(M, names::Site, [&](Builder& B, CallBase& Call) {
    const Message Place = locate(Call);
    const format::failure_site Site{
        static_cast<format::failure_kind>(cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue()),
        textOf(Call.getArgOperand(1)), textOf(Call.getArgOperand(2)), Place.File, Place.Line};
    const auto [Known, IsNew] = Numbers.try_emplace(format::to_bytes(Site), Kernel.failure_sites.size() + 1);
    if (IsNew)
      Kernel.failure_sites.push_back(Site);
    return B.getInt32(Known->second);
  });
}

void lowerFailures(Module& M) {
  Function* Fail = M.getFunction(names::Fail);
  if (!Fail)
    return;
  GlobalVariable* Failure = itemVariable(M, names::ItemFailure, Type::getInt32Ty(M.getContext()));
  FunctionSet MayFail;
  MayFail.insert(Fail);
  addCallers(MayFail);
  MayFail.remove(&entryOf(M));

  for (Function* Callee : MayFail) {
    allowEarlyReturn(*Callee);
    for (CallBase* Call : callsTo(*Callee)) {
      if (!MayFail.contains(Call->getFunction()))
        continue;
      Instruction* Next = Call->getNextNode();
      Builder B(Next);
      if (Callee == Fail) {
        B.CreateStore(Call->getArgOperand(0), Failure);
        returnInsteadOf(*Next);
        Call->eraseFromParent();
        continue;
      }
      Value* HasFailed = B.CreateIsNotNull(B.CreateLoad(B.getInt32Ty(), Failure));
      returnInsteadOf(*SplitBlockAndInsertIfThen(HasFailed, Next->getIterator(), /*Unreachable=*/true,
                                                 MDBuilder(M.getContext()).createUnlikelyBranchWeights()));
    }
  }
}

} // namespace reach
