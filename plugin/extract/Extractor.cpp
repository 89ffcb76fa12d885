#include "extract/Extractor.h"

#include "extract/HostResidue.h"
#include "legalize/Legalize.h"
#include "support/IR.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace reach {

std::string entrySymbol(StringRef SourceName, StringRef HostSymbol) {
  constexpr size_t MaxLength = 64;
  std::string Symbol;
  for (const char Each : (SourceName.take_front(MaxLength) + "_").str()) {
    if (isAlnum(Each) || (!Symbol.empty() && Symbol.back() != '_'))
      Symbol += isAlnum(Each) ? Each : '_';
  }
  if (Symbol.empty() || isDigit(Symbol.front()))
    Symbol.insert(0, "kernel_");
  return Symbol + utohexstr(Lo_32(xxh3_64bits(HostSymbol)), /*LowerCase=*/true, /*Width=*/8);
}

Function& Extractor::addKernel(const KernelSource& Kernel) {
  Builder B(Device.getContext());
  const uint64_t Size = Kernel.Signature.size;
  const Align Alignment(Kernel.Signature.alignment);
  Function* Entry = Function::Create(FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false),
                                     Function::ExternalLinkage, Kernel.Signature.symbol, Device);
  Entry->setConvergent();
  Entry->setDoesNotThrow();
  for (Argument& Block : Entry->args()) {
    Block.addAttr(Attribute::NoAlias);
    Block.addAttr(Attribute::ReadOnly);
  }
  Entry->addDereferenceableParamAttr(1, Size);
  Entry->getArg(1)->addAttr(Attribute::getWithAlignment(B.getContext(), Alignment));

  // Each item may change its own arguments. Unless it does, the copy is optimised away.
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Entry));
  AllocaInst* Copy = createByteAlloca(*Entry, Size, Alignment);
  B.CreateMemCpy(Copy, Alignment, Entry->getArg(1), Alignment, Size);
  B.CreateCall(&Clones.callee(*Kernel.Thunk), {Copy});
  B.CreateRetVoid();
  importCallees();
  return *Entry;
}

void Extractor::importCallees() {
  // These work on one function as Clang emitted it, and may themselves call more of the device library.
  while (Function* F = Clones.cloneNext()) {
    Indirect.run(*F);
    removeHostResidue(*F);
    lowerX86(*F);
    lowerMaths(*F);
    lowerStaticGuards(*F);
    removeUnreachableBlocks(*F);
  }
  Indirect.markOptionalCalls();
  describeDeclarations(Device);
}

void importFromDeviceLibrary(Module& Device) {
  Program LibraryOnly(Device.getContext(), {});
  Extractor(LibraryOnly, Device).importCallees();
}

} // namespace reach
