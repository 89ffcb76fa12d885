#include "link/Records.h"

#include "format/abi.hpp"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace reach {
namespace {

GlobalVariable* define(Module& M, Constant* Contents, bool IsConstant, const Twine& Name) {
  auto* Variable = new GlobalVariable(M, Contents->getType(), IsConstant, GlobalValue::InternalLinkage, Contents, Name);
  GlobalValue::SanitizerMetadata Unpadded;
  Unpadded.NoAddress = true;
  Variable->setSanitizerMetadata(Unpadded);
  return Variable;
}

GlobalVariable* defineTable(Module& M, ArrayRef<Constant*> Pointers, const Twine& Name) {
  return define(M, ConstantArray::get(ArrayType::get(PointerType::get(M.getContext(), 0), Pointers.size()), Pointers),
                true, Name);
}

} // namespace

GlobalVariable& RecordWriter::add(Module& Host, format::kernel Kernel, const Twine& Name) {
  Builder B(Host.getContext());
  SmallVector<Constant*> Symbols(Kernel.symbols.size());
  for (format::image& Image : Kernel.images) {
    if (Image.kind != format::image_kind::host)
      continue;
    const std::string& Symbol = Kernel.symbols[Image.entry];
    Symbols[Image.entry] = Function::Create(FunctionType::get(B.getVoidTy(), false), GlobalValue::ExternalLinkage,
                                            Symbol + ".pending", Host);
    Pending.push_back({Symbol, Symbols[Image.entry]->getName().str(), std::exchange(Image.code, {})});
  }
  for (auto [Address, Symbol] : zip(Symbols, Kernel.symbols)) {
    if (!Address)
      Address = Host.getNamedValue(Symbol) ? static_cast<Constant*>(Host.getNamedValue(Symbol))
                                           : Host.getOrInsertGlobal(Symbol, B.getInt8Ty());
  }

  const std::string Bytes = format::encode(Kernel);
  GlobalVariable* Bundle =
      define(Host, ConstantDataArray::getString(Host.getContext(), Bytes, /*AddNull=*/false), true, "reach.bundle");
  Bundle->setSection(names::KernelSection);
  Constant* None = ConstantPointerNull::get(B.getPtrTy());
  return *define(Host,
                 ConstantStruct::getAnon(
                     {Bundle, B.getInt64(Bytes.size()), defineTable(Host, Symbols, "reach.symbols"), None, None}),
                 false, Name);
}

void RecordWriter::linkHostCode(Module& Host) {
  if (Pending.empty())
    return;
  Linker Into(Host);
  for (const HostCode& Each : std::exchange(Pending, {})) {
    Function* Placeholder = Host.getFunction(Each.Placeholder);
    if (!Placeholder)
      continue;
    std::unique_ptr<Module> Code = cantFail(parseBitcodeFile({Each.Bitcode, "kernel"}, Host.getContext()));
    Code->setTargetTriple(Host.getTargetTriple());
    if (Into.linkInModule(std::move(Code)))
      reportFatalInternalError("Reach cannot link a kernel's host code");
    Function* Entry = Host.getFunction(Each.Symbol);
    Entry->setLinkage(GlobalValue::InternalLinkage);
    Placeholder->replaceAllUsesWith(Entry);
    Placeholder->eraseFromParent();
  }
}

void setLinkedRecord(GlobalVariable& Record, StringRef Symbol) {
  auto* Linked = new GlobalVariable(*Record.getParent(), Record.getValueType(), /*isConstant=*/false,
                                    GlobalValue::ExternalWeakLinkage, nullptr, Symbol);
  Linked->setVisibility(GlobalValue::HiddenVisibility);
  auto Fields =
      map_to_vector(Record.getInitializer()->operand_values(), [](Value* Field) { return cast<Constant>(Field); });
  Fields[offsetof(reach_kernel_record, linked) / sizeof(void*)] = Linked;
  Record.setInitializer(ConstantStruct::getAnon(Fields));
}

void releaseOnUnload(Module& Host, ArrayRef<Constant*> Records) {
  // The last to run, after the destructors of globals, which may still launch.
  constexpr int Priority = 101;
  Builder B(Host.getContext());
  Function* Release =
      Function::Create(FunctionType::get(B.getVoidTy(), false), GlobalValue::InternalLinkage, "reach.release", Host);
  Release->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(Host.getContext(), "", Release));
  callByName(B, "reach_release_records", B.getVoidTy(),
             {defineTable(Host, Records, "reach.records"), B.getInt64(Records.size())});
  B.CreateRetVoid();
  appendToGlobalDtors(Host, Release, Priority);
}

} // namespace reach
