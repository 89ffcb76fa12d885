#include "link/Export.h"

#include "format/archive.hpp"
#include "format/envelope.hpp"
#include "link/Records.h"
#include "support/IR.h"
#include "support/Names.h"
#include "support/Passes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace reach {
namespace {

struct ExportedFile {
  bool HasUnfinishedKernels = false;
  uint64_t BitcodeBytes = 0;
  std::string Compressed;
  static void fields(auto& Self, auto& Visit) { Visit(Self.HasUnfinishedKernels, Self.BitcodeBytes, Self.Compressed); }
};

void eraseListsOfGlobals(Module& M) {
  for (GlobalVariable& Each : make_early_inc_range(M.globals())) {
    if (Each.hasAppendingLinkage())
      Each.eraseFromParent();
  }
}

/// Leaves what has a name that other files can use, what a pointer or a vtable can lead to, and the kernels.
void keepReachable(Module& M) {
  eraseListsOfGlobals(M);
  M.setModuleInlineAsm("");
  SmallVector<GlobalValue*> Roots;
  for (Function& F : M) {
    F.removeDeadConstantUsers();
    if (isAddressTaken(F))
      F.addFnAttr(names::AddressAttribute);
    if (F.hasFnAttribute(names::AddressAttribute) || F.hasFnAttribute(names::SignatureAttribute))
      Roots.push_back(&F);
  }
  for (GlobalVariable& Variable : M.globals()) {
    if (isVtable(Variable) && Variable.hasInitializer())
      Roots.push_back(&Variable);
    else if (Variable.hasInitializer() && !Variable.isConstant())
      Variable.setInitializer(Constant::getNullValue(Variable.getValueType()));
  }
  if (Function* Main = M.getFunction("main"); Main && Main->use_empty())
    Main->eraseFromParent();
  appendToCompilerUsed(M, Roots);
  runPasses(M, "globaldce");
  eraseListsOfGlobals(M);
}

bool needsHostAddress(const GlobalObject& Global) {
  if (const auto* F = dyn_cast<Function>(&Global))
    return F->hasFnAttribute(names::AddressAttribute);
  const auto* Variable = dyn_cast<GlobalVariable>(&Global);
  return Variable && !Variable->isThreadLocal() && (!Variable->isConstant() || isVtable(*Variable));
}

void exposeHostSymbols(Module& Host, Module& Exported, StringRef Suffix) {
  SmallVector<GlobalValue*> Kept;
  for (GlobalObject& Each : Exported.global_objects()) {
    GlobalValue* Original = Host.getNamedValue(Each.getName());
    if (!Original || Each.isDeclarationForLinker() || !needsHostAddress(Each))
      continue;
    Kept.push_back(Original);
    if (Each.hasLocalLinkage()) {
      Each.setName(Each.getName() + Suffix);
      Kept.back() = GlobalAlias::create(GlobalValue::WeakAnyLinkage, Each.getName(), Original);
      Kept.back()->setVisibility(GlobalValue::HiddenVisibility);
    }
  }
  appendToCompilerUsed(Host, Kept);
}

/// IR has no way to ask for a section that is not loaded.
void appendSection(Module& Host, StringRef Bytes) {
  std::string Assembly = (".pushsection " + names::ExportSection + ",\"R\",@progbits\n.ascii \"").str();
  for (const unsigned char Byte : Bytes) {
    if (isPrint(static_cast<char>(Byte)) && Byte != '"' && Byte != '\\')
      Assembly += static_cast<char>(Byte);
    else
      Assembly += {'\\', hexdigit(Byte >> 6U), hexdigit((Byte >> 3U) & 7U), hexdigit(Byte & 7U)};
  }
  Host.appendModuleInlineAsm(Assembly + "\"\n.popsection");
}

} // namespace

void exportForDeviceLink(Module& Host, ArrayRef<UnfinishedKernel> Kernels, StringRef Targets) {
  const std::unique_ptr<Module> Exported = CloneModule(Host);
  const auto ThunkOf = [&](const UnfinishedKernel& Each) {
    return Exported->getFunction(Each.Source->Thunk->getName());
  };
  for (const UnfinishedKernel& Each : Kernels) {
    ThunkOf(Each)->addFnAttr(names::SignatureAttribute, toHex(format::to_bytes(Each.Source->Signature)));
    ThunkOf(Each)->addFnAttr(names::TargetsAttribute, Targets);
  }
  for (GlobalVariable& Each : Exported->globals()) {
    if (Each.getName().ends_with(names::RecordSuffix)) {
      Each.setInitializer(nullptr);
      Each.setLinkage(GlobalValue::ExternalLinkage);
    }
  }
  keepReachable(*Exported);
  if (all_of(Exported->global_values(),
             [](const GlobalValue& Each) { return Each.isDeclaration() && !isa<Function>(Each); }))
    return;
  if (any_of(Exported->debug_compile_units(),
             [](const DICompileUnit* Each) { return Each->getEmissionKind() == DICompileUnit::FullDebug; }))
    stripNonLineTableDebugInfo(*Exported);

  const std::string Suffix = ".reach." + utohexstr(xxh3_64bits(toBitcode(*Exported)));
  exposeHostSymbols(Host, *Exported, Suffix);
  for (const UnfinishedKernel& Each : Kernels) {
    const std::string Linked = (Each.Source->Thunk->getName() + ".linked" + Suffix).str();
    ThunkOf(Each)->addFnAttr(names::LinkedRecordAttribute, Linked);
    setLinkedRecord(*Each.Record, Linked);
  }
  const std::string Bitcode = toBitcode(*Exported);
  SmallVector<uint8_t, 0> Compressed;
  compression::zstd::compress(arrayRefFromStringRef(Bitcode), Compressed, compression::zstd::BestSpeedCompression);
  const ExportedFile File{!Kernels.empty(), Bitcode.size(), toStringRef(Compressed).str()};
  appendSection(Host, format::seal(format::content::exported_ir, format::to_bytes(File)));
}

Expected<std::vector<std::unique_ptr<Module>>> readExports(StringRef Sections, LLVMContext& Context) {
  std::vector<ExportedFile> Files;
  while (!(Sections = Sections.ltrim('\0')).empty()) {
    const format::opened Envelope = format::open(format::content::exported_ir, Sections);
    if (!Envelope.error.empty() || !format::from_bytes(Envelope.payload, Files.emplace_back()))
      return createStringError("cannot read the device IR of an object file: " +
                               (Envelope.error.empty() ? "it is damaged" : Envelope.error));
    Sections = Sections.drop_front(Envelope.size);
  }
  std::vector<std::unique_ptr<Module>> Modules;
  if (none_of(Files, [](const ExportedFile& Each) { return Each.HasUnfinishedKernels; }))
    return Modules;
  for (const ExportedFile& Each : Files) {
    SmallVector<uint8_t, 0> Bitcode;
    if (Error Failure =
            compression::zstd::decompress(arrayRefFromStringRef(Each.Compressed), Bitcode, Each.BitcodeBytes))
      return Failure;
    if (Error Failure = getOwningLazyBitcodeModule(MemoryBuffer::getMemBufferCopy(toStringRef(Bitcode)), Context)
                            .moveInto(Modules.emplace_back()))
      return Failure;
  }
  return Modules;
}

} // namespace reach
