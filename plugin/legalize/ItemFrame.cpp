#include "format/abi.hpp"
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace reach {
namespace {

/// Shallow recursion, such as std::sort's, fits in this much private memory and never touches the heap.
constexpr uint64_t PrivateStackBytes = 1024;

constexpr std::pair<StringLiteral, size_t> VariablesFromHeader[] = {
    {names::ItemData, offsetof(abi::launch_header, data)},
    {names::ItemHeap, offsetof(abi::launch_header, heap)},
    {names::ItemOutput, offsetof(abi::launch_header, output)}};

} // namespace

void addItemFrame(Module& M, format::kernel& Kernel) {
  Kernel.allocates = isUsed(M, names::ItemHeap);
  Kernel.prints = isUsed(M, names::ItemOutput);
  const bool CanFail = isUsed(M, names::Fail);
  const bool HasStack = isUsed(M, "reach_item_stack_top");

  Function& Body = entryOf(M);
  Function* Entry = Function::Create(Body.getFunctionType(), Function::ExternalLinkage, "", M);
  Entry->takeName(&Body);
  Entry->setConvergent();
  Entry->setDoesNotThrow();
  for (Argument& Block : Entry->args()) {
    AttrBuilder Promises(M.getContext(), Body.getAttributes().getParamAttrs(Block.getArgNo()));
    Block.addAttrs(Promises.removeAttribute(Attribute::ReadNone)
                       .removeAttribute(Attribute::Captures)
                       .addAttribute(Attribute::ReadOnly));
  }
  Body.setAttributes({});
  Body.setLinkage(Function::InternalLinkage);
  Body.setConvergent();
  Body.addFnAttr(Attribute::AlwaysInline);

  Builder B(BasicBlock::Create(M.getContext(), "", Entry));

  Value* Header = Entry->getArg(0);
  for (const auto& [Name, Offset] : VariablesFromHeader) {
    if (isUsed(M, Name))
      B.CreateStore(loadInvariant(B, B.getPtrTy(), Header, Offset), M.getNamedGlobal(Name));
  }
  if (Kernel.allocates)
    callByName(B, "reach_device_heap_begin", B.getVoidTy());
  if (HasStack)
    callByName(B, "reach_device_stack_begin", B.getVoidTy(),
               {createByteAlloca(*Entry, PrivateStackBytes, Align(16)), B.getInt64(PrivateStackBytes)});
  B.CreateCall(&Body, {Header, Entry->getArg(1)});
  if (HasStack)
    callByName(B, "reach_device_stack_end", B.getVoidTy());
  if (Kernel.allocates)
    callByName(B, "reach_device_heap_end", B.getVoidTy());
  if (isUsed(M, "reach_item_guard"))
    callByName(B, "reach_device_abandon_guards", B.getVoidTy());
  if (CanFail)
    callByName(B, "reach_device_report_failure", B.getVoidTy(), {Header});
  B.CreateRetVoid();
}

} // namespace reach
