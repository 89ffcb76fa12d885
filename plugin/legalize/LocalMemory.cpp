#include "legalize/LocalMemory.h"

#include "format/abi.hpp"
#include "legalize/Builtins.h"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

using namespace llvm;

namespace reach {
namespace {

/// Calls of another type are left for `validate` to report.
bool isCalledAsBuiltin(Module& M, StringRef Name) {
  return isUsed(M, Name) && all_of(callsTo(M, Name), [](const CallBase* Call) {
           return Call->getCalledFunction() && isBuiltin(*Call->getCalledFunction());
         });
}

void lowerStaticLocals(Module& M, Problems& Found) {
  DenseMap<Value*, GlobalVariable*> ByKey;
  replaceCalls(M, names::Local, [&](Builder& B, CallBase& Call) -> Value* {
    auto* Size = dyn_cast<ConstantInt>(Call.getArgOperand(1));
    auto* Alignment = dyn_cast<ConstantInt>(Call.getArgOperand(2));
    if (!isa<Constant>(Call.getArgOperand(0)) || !Size || !Alignment || !Alignment->getValue().isPowerOf2()) {
      report(Found, Call, "the arguments of reach_builtin_local must be constants", "use reach::local<T>()");
    } else if (Alignment->getZExtValue() > abi::max_local_alignment) {
      report(Found, Call, "local memory cannot be aligned to " + Twine(Alignment->getZExtValue()) + " bytes",
             "the limit is " + Twine(abi::max_local_alignment));
    } else {
      GlobalVariable*& Variable = ByKey[Call.getArgOperand(0)];
      if (!Variable)
        Variable = createLocalVariable(M, "reach_local", Size->getZExtValue(), Alignment->getZExtValue());
      return Variable;
    }
    return B.CreateFreeze(PoisonValue::get(Call.getType()));
  });
}

} // namespace

GlobalVariable* createLocalVariable(Module& M, StringRef Name, uint64_t Bytes, uint64_t Alignment) {
  auto* Variable = new GlobalVariable(M, ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes), /*isConstant=*/false,
                                      GlobalValue::ExternalLinkage, nullptr, Name);
  Variable->addAttribute(names::LocalAttribute);
  // Arrays get the alignment that lets neighbouring accesses merge.
  Variable->setAlignment(Align(std::max<uint64_t>(Alignment, Bytes % 16 == 0 ? 16 : 1)));
  return Variable;
}

void lowerLocalMemory(Module& M, Problems& Found) {
  if (isCalledAsBuiltin(M, names::Local))
    lowerStaticLocals(M, Found);
  if (isCalledAsBuiltin(M, names::LaunchLocal)) {
    GlobalVariable* Variable = createLocalVariable(M, names::LaunchLocalVariable, 0, abi::launch_local_alignment);
    replaceCalls(M, names::LaunchLocal, [&](Builder&, CallBase&) { return Variable; });
  }
}

LocalLayout layOutLocalMemory(Module& M) {
  LocalLayout Layout;
  GlobalVariable* LaunchSized = M.getNamedGlobal(names::LaunchLocalVariable);
  for (GlobalVariable& Variable : M.globals()) {
    if (!Variable.hasAttribute(names::LocalAttribute) || &Variable == LaunchSized)
      continue;
    const uint64_t Offset = alignTo(Layout.Bytes, Variable.getAlign().valueOrOne());
    Layout.Offsets[&Variable] = Offset;
    Layout.Bytes = Offset + Variable.getValueType()->getArrayNumElements();
  }
  Layout.Bytes = alignTo(Layout.Bytes, abi::launch_local_alignment);
  if (LaunchSized)
    Layout.Offsets[LaunchSized] = Layout.Bytes;
  return Layout;
}

} // namespace reach
