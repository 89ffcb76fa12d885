#include "legalize/Builtins.h"

#include "format/abi.hpp"
#include "legalize/Legalize.h"
#include "legalize/LocalMemory.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

using namespace llvm;

namespace reach {
namespace {

constexpr StringLiteral GroupObservers[] = {
    names::LocalId,    names::GroupId, names::LocalSize, names::Barrier,      names::SubgroupLane,
    names::SubgroupId, names::Shuffle, names::Ballot,    names::SubgroupSize, names::LaunchLocalBytes};

/// Each builtin's result and then its parameters, in the letters of `letterOf`.
constexpr std::pair<StringLiteral, StringLiteral> BuiltinTypes[] = {
    {names::GlobalId, "li"},      {names::LocalId, "li"},      {names::GroupId, "li"},
    {names::GlobalSize, "li"},    {names::LocalSize, "li"},    {names::Barrier, "v"},
    {names::Local, "ppll"},       {names::LaunchLocal, "p"},   {names::LaunchLocalBytes, "l"},
    {names::SubgroupSize, "i"},   {names::SubgroupLane, "i"},  {names::SubgroupId, "i"},
    {names::Shuffle, "iii"},      {names::Ballot, "li"},       {names::AssumeGlobal, "pp"},
    {names::AssumeLocal, "pp"},   {names::CurrentTarget, "i"}, {names::HeapShard, "i"},
    {names::CallFunction, "vlpp"}};

char letterOf(const Type* T) {
  if (T->isIntegerTy(32) || T->isIntegerTy(64))
    return T->isIntegerTy(32) ? 'i' : 'l';
  if (T->isPointerTy() && T->getPointerAddressSpace() == 0)
    return 'p';
  return T->isVoidTy() ? 'v' : '?';
}

/// The host needs barriers in the entry point to make loops of them, and OpenCL has local memory only there.
void inlineUsersOfBuiltins(Module& M) {
  FunctionSet Users;
  for (GlobalObject& Global : M.global_objects()) {
    const auto* Variable = dyn_cast<GlobalVariable>(&Global);
    const StringRef Name = Global.getName();
    if (Variable ? Variable->hasAttribute(names::LocalAttribute)
                 : Name.starts_with(names::BuiltinPrefix) && Name != names::AssumeGlobal && Name != names::AssumeLocal)
      Users.insert_range(functionsUsing(Global));
  }
  addCallers(Users);
  Users.remove(&entryOf(M));
  for (Function* F : Users) {
    F->removeFnAttr(Attribute::NoInline);
    F->addFnAttr(Attribute::AlwaysInline);
    for (CallBase* Call : callsTo(*F))
      Call->removeFnAttr(Attribute::NoInline);
  }
  runPasses(M, "always-inline,globaldce,function(sroa,early-cse)");
}

/// Lowers a builtin that takes a dimension, which need not be a constant.
void replaceByDimension(Module& M, StringRef Name, uint64_t Beyond, function_ref<Value*(Builder&, unsigned)> Query) {
  replaceCalls(M, Name, [&](Builder& B, CallBase& Call) {
    Value* Dimension = Call.getArgOperand(0);
    Value* Result = B.getInt64(Beyond);
    for (const unsigned D : seq(abi::dimensions)) {
      if (!isa<ConstantInt>(Dimension))
        Result = B.CreateSelect(B.CreateICmpEQ(Dimension, B.getInt32(D)), Query(B, D), Result);
      else if (cast<ConstantInt>(Dimension)->equalsInt(D))
        Result = Query(B, D);
    }
    return Result;
  });
}

} // namespace

bool isBuiltin(const Function& F) {
  const auto* Found = find_if(BuiltinTypes, [&](const auto& Each) { return Each.first == F.getName(); });
  return Found != std::end(BuiltinTypes) && equal(Found->second, map_range(F.getFunctionType()->subtypes(), letterOf));
}

void lowerBuiltins(Module& M, format::kernel& Kernel) {
  inlineUsersOfBuiltins(M);
  const LocalLayout Locals = layOutLocalMemory(M);
  Kernel.local_bytes = Locals.Bytes;
  Kernel.observes_groups =
      !Locals.Offsets.empty() || any_of(GroupObservers, [&](StringRef Name) { return isUsed(M, Name); });

  Value* Header = entryOf(M).getArg(0);
  const auto Id = [](StringRef Name) {
    return [Name](Builder& B, unsigned D) -> Value* { return callByName(B, Name, B.getInt64Ty(), {B.getInt32(D)}); };
  };
  const auto LocalSize = [&](Builder& B, unsigned D) { return loadLocalSize(B, Header, D); };
  replaceByDimension(M, names::LocalId, 0, Id(names::LocalId));
  replaceByDimension(M, names::GroupId, 0, Id(names::GroupId));
  replaceByDimension(M, names::LocalSize, 1, LocalSize);
  replaceByDimension(M, names::GlobalSize, 1, [&](Builder& B, unsigned D) { return loadGlobalSize(B, Header, D); });
  replaceByDimension(M, names::GlobalId, 0, [&](Builder& B, unsigned D) {
    Kernel.dimensions_read |= 1U << D;
    return Id(names::GlobalId)(B, D);
  });
  replaceCalls(M, names::LaunchLocalBytes, [&](Builder& B, CallBase& Call) {
    return B.CreateZExt(loadInvariant(B, B.getInt32Ty(), Header, offsetof(abi::launch_header, launch_local_bytes)),
                        Call.getType());
  });
}

Value* loadLocalSize(Builder& B, Value* Header, unsigned Dimension) {
  const uint64_t Offset = offsetof(abi::launch_header, local_size) + (Dimension * sizeof(uint32_t));
  return B.CreateZExt(loadInvariant(B, B.getInt32Ty(), Header, Offset), B.getInt64Ty());
}

Value* loadGlobalSize(Builder& B, Value* Header, unsigned Dimension) {
  return loadInvariant(B, B.getInt64Ty(), Header,
                       offsetof(abi::launch_header, global_size) + (Dimension * sizeof(uint64_t)));
}

Value* createGlobalId(Builder& B, Value* Header, unsigned Dimension) {
  Value* Group = callByName(B, names::GroupId, B.getInt64Ty(), {B.getInt32(Dimension)});
  Value* First = B.CreateMul(Group, loadLocalSize(B, Header, Dimension), "", /*HasNUW=*/true, /*HasNSW=*/true);
  return B.CreateAdd(First, callByName(B, names::LocalId, B.getInt64Ty(), {B.getInt32(Dimension)}), "", /*HasNUW=*/true,
                     /*HasNSW=*/true);
}

void expandGlobalIds(Module& M, Value* Header, bool MayNarrow) {
  replaceCalls(M, names::GlobalId, [&](Builder& B, CallBase& Call) {
    Value* Id = createGlobalId(B, Header, cast<ConstantInt>(Call.getArgOperand(0))->getZExtValue());
    if (const std::optional<ConstantRange> Known = Call.getRange(); MayNarrow && Known && Known->getActiveBits() < 32)
      Id = B.CreateZExt(B.CreateTrunc(Id, B.getInt32Ty(), "", /*IsNUW=*/true, /*IsNSW=*/true), B.getInt64Ty(), "",
                        /*IsNonNeg=*/true);
    return Id;
  });
}

Value* createLinearLocalId(Builder& B, Value* Header) {
  Value* Linear = B.getInt64(0);
  for (const unsigned D : reverse(seq(abi::dimensions)))
    Linear = B.CreateNSWAdd(B.CreateNSWMul(Linear, loadLocalSize(B, Header, D)),
                            callByName(B, names::LocalId, B.getInt64Ty(), {B.getInt32(D)}));
  return Linear;
}

} // namespace reach
