#include "link/Functions.h"

#include "legalize/Legalize.h"
#include "optimize/ArgumentWords.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace reach {
namespace {

/// Keeps a function's globals apart from those of one name in the kernel and in other functions.
void qualifyHostSymbols(Module& Body, uint64_t Id) {
  for (GlobalVariable& Variable : Body.globals()) {
    for (const StringRef Attribute : {names::SnapshotAttribute, names::AddressAttribute}) {
      if (!Variable.hasAttribute(Attribute))
        continue;
      Variable.addAttribute(Attribute,
                            format::supplied_function::symbol(Id, Variable.getAttribute(Attribute).getValueAsString()));
      Variable.setName(Variable.getName() + "." + Twine(Id));
    }
  }
}

} // namespace

Error linkFunctions(Module& Kernel, ArrayRef<format::supplied_function> Functions) {
  Function& Entry = entryOf(Kernel);
  SmallVector<format::known_word> Ids;
  SmallVector<Function*> Bodies;
  for (const format::supplied_function& Each : Functions) {
    Expected<std::unique_ptr<Module>> Body = parseBitcodeFile({Each.ir, "function"}, Kernel.getContext());
    if (!Body)
      return Body.takeError();
    qualifyHostSymbols(**Body, Each.id);
    const std::string Name = "reach.function." + std::to_string(Each.id);
    entryOf(**Body).setName(Name);
    if (Linker::linkModules(Kernel, std::move(*Body)))
      return createStringError("cannot link a reach::function into the kernel");
    Bodies.push_back(Kernel.getFunction(Name));
    Bodies.back()->setLinkage(GlobalValue::InternalLinkage);
    Bodies.back()->addFnAttr(Attribute::AlwaysInline);
    for (const uint64_t Offset : Each.offsets)
      Ids.push_back({{Offset, sizeof Each.id}, Each.id});
  }

  for (CallBase* Call : callsTo(Kernel, names::CallFunction)) {
    Function& Caller = *Call->getFunction();
    BasicBlock* Before = Call->getParent();
    BasicBlock* After = Before->splitBasicBlock(Call);
    Before->getTerminator()->eraseFromParent();
    Builder B(BasicBlock::Create(Kernel.getContext(), "", &Caller));
    B.SetCurrentDebugLocation(Call->getDebugLoc());
    createFailure(B, format::failure_kind::unknown_callee, nullptr,
                  createString(Kernel, "a reach::function must be one of the kernel's arguments, and not be empty"));
    SwitchInst* Switch = Builder(Before).CreateSwitch(Call->getArgOperand(0), B.GetInsertBlock());
    for (const auto& [Each, Body] : zip(Functions, Bodies)) {
      // The body is a kernel whose one argument is the frame.
      B.SetInsertPoint(BasicBlock::Create(Kernel.getContext(), "", &Caller));
      Switch->addCase(B.getInt64(Each.id), B.GetInsertBlock());
      AllocaInst* Arguments = createAlloca(Caller, B.getPtrTy());
      B.CreateStore(Call->getArgOperand(2), Arguments);
      B.CreateCall(Body, {ConstantPointerNull::get(B.getPtrTy()), Arguments});
      B.CreateBr(After);
    }
    Call->eraseFromParent();
  }
  foldArgumentWords(Entry, Ids);
  runPasses(Kernel, "always-inline,function(sroa,early-cse,simplifycfg,sroa),globaldce");
  if (isUsed(Kernel, names::CallFunction))
    return createStringError("a reach::function cannot call another");
  return Error::success();
}

} // namespace reach
