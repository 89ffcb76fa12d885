#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

using namespace llvm;

namespace reach {

void lowerItemVariables(Module& M) {
  Function& Entry = entryOf(M);
  Builder B(&*Entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());

  // Those that only the entry point uses stay apart, so that they can live in registers.
  SmallVector<GlobalVariable*> Shared;
  FunctionSet Users;
  for (GlobalVariable& Variable : make_early_inc_range(M.globals())) {
    if (!Variable.getName().starts_with(names::ItemPrefix))
      continue;
    FunctionSet Own = functionsUsing(Variable);
    Own.remove(&Entry);
    Users.insert_range(Own);
    if (!Own.empty()) {
      Shared.push_back(&Variable);
      continue;
    }
    AllocaInst* Private = createAlloca(Entry, Variable.getValueType());
    B.SetInsertPoint(Private->getNextNode());
    B.CreateStore(Constant::getNullValue(Variable.getValueType()), Private);
    Variable.removeDeadConstantUsers();
    Variable.replaceAllUsesWith(Private);
    Variable.eraseFromParent();
  }
  if (Shared.empty())
    return;

  auto* StateType =
      StructType::get(M.getContext(), map_to_vector(Shared, [](GlobalVariable* Each) { return Each->getValueType(); }));
  DenseMap<Function*, Value*> States;
  AllocaInst* State = createAlloca(Entry, StateType);
  States[&Entry] = State;
  B.SetInsertPoint(State->getNextNode());
  for (const auto [Index, Variable] : enumerate(Shared))
    B.CreateStore(Constant::getNullValue(Variable->getValueType()), B.CreateStructGEP(StateType, State, Index));

  addCallers(Users);
  Users.remove(&Entry);
  SmallVector<std::pair<Function*, Function*>> Replaced;
  for (Function* Old : Users) {
    Function* New = withExtraParameters(*Old, {B.getPtrTy()});
    New->removeFnAttr(Attribute::Memory);
    States[New] = New->getArg(New->arg_size() - 1);
    Replaced.emplace_back(Old, New);
  }
  for (const auto& [Old, New] : Replaced) {
    for (CallBase* Call : callsTo(*Old)) {
      SmallVector<Value*> Args(Call->args());
      Args.push_back(States[Call->getFunction()]);
      redirect(*Call, *New, Args);
    }
    Old->eraseFromParent();
  }
  for (const auto [Index, Variable] : enumerate(Shared)) {
    Variable->removeDeadConstantUsers();
    while (!Variable->use_empty()) {
      rebuildOperand(*Variable->use_begin(), [&, Field = Index](Builder& At) -> Value* {
        return At.CreateStructGEP(StateType, States[At.GetInsertBlock()->getParent()], Field);
      });
    }
    Variable->eraseFromParent();
  }
}

} // namespace reach
