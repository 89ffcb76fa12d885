#include "link/DeviceLink.h"

#include "Pipeline.h"
#include "format/archive.hpp"
#include "link/Export.h"
#include "link/Records.h"
#include "module/HostCode.h"
#include "support/IR.h"
#include "support/Names.h"

#include <llvm/Object/ELFObjectFile.h>

using namespace llvm;

namespace reach {
namespace {

Error finishKernel(Program& Whole, Function& Thunk, Module& Output, Problems& Found) {
  const auto Text = [&](StringRef Name) { return Thunk.getFnAttribute(Name).getValueAsString(); };
  if (Output.getNamedValue(Text(names::LinkedRecordAttribute)))
    return Error::success();
  KernelSource Source{.Thunk = &Thunk};
  if (!format::from_bytes(fromHex(Text(names::SignatureAttribute)), Source.Signature))
    return createStringError("cannot read a kernel's signature");
  Expected<TargetList> Targets = parseTargets(Text(names::TargetsAttribute));
  if (!Targets)
    return Targets.takeError();
  if (const std::optional<PortableKernel> Kernel =
          compileKernel(Whole, Source, Visibility::WholeProgram, *Targets, Found)) {
    RecordWriter Records;
    GlobalVariable& Record = Records.add(Output, Kernel->Description, Text(names::LinkedRecordAttribute));
    Record.setLinkage(GlobalValue::ExternalLinkage);
    Record.setVisibility(GlobalValue::HiddenVisibility);
    Records.linkHostCode(Output);
  }
  return Error::success();
}

} // namespace

StringRef exportedIR(const object::ObjectFile& Program) {
  for (const object::SectionRef& Section : Program.sections()) {
    if (expectedToOptional(Section.getName()) == names::ExportSection)
      return expectedToOptional(Section.getContents()).value_or("");
  }
  return "";
}

Error finishFromProgram(format::kernel& Kernel, StringRef Path, Problems& Found) {
  auto File = object::ObjectFile::createObjectFile(Path);
  if (!File)
    return createFileError(Path, File.takeError());
  LLVMContext Context;
  Expected<std::vector<std::unique_ptr<Module>>> Modules = readExports(exportedIR(*File->getBinary()), Context);
  if (!Modules)
    return Modules.takeError();
  SmallVector<Function*> Thunks;
  const std::string Signature = toHex(format::to_bytes(Kernel.signature));
  for (const std::unique_ptr<Module>& Each : *Modules)
    append_range(Thunks, filter_to_vector(definitions(*Each), [&](Function* F) {
                   return F->getFnAttribute(names::SignatureAttribute).getValueAsString() == Signature;
                 }));
  const auto Refuse = [&](StringRef Why) {
    return createStringError("'" + Path + "' " + Why + "; link it with reach++ or Reach::kernels");
  };
  if (Thunks.empty() || File->getBinary()->symbols().empty())
    return Refuse("has lost its device IR or its symbols");
  cantFail(Thunks.front()->materialize());
  const auto CallsStatic = [](CallBase* Call) {
    return Call->getCalledFunction() && Call->getCalledFunction()->hasLocalLinkage();
  };
  if (Thunks.size() > 1 && any_of(collect<CallBase>(*Thunks.front()), CallsStatic))
    return Refuse("has several static kernels of this name");
  Program Whole(Context, map_to_vector(*Modules, [](const std::unique_ptr<Module>& Each) { return Each.get(); }));
  std::optional<PortableKernel> Finished =
      makePortable(Whole, {.Thunk = Thunks.front(), .Signature = Kernel.signature}, Visibility::WholeProgram, Found);
  if (!Finished)
    return Error::success();
  Kernel = std::move(Finished->Description);

  StringMap<uint64_t> Offsets;
  for (const object::SymbolRef& Each : File->getBinary()->symbols()) {
    // A file's own static of the same name is not what the IR means. Hidden symbols become local too.
    const object::ELFSymbolRef Symbol(Each);
    if (cantFail(Each.getValue()) != 0 &&
        (Symbol.getBinding() != ELF::STB_LOCAL || Symbol.getOther() != ELF::STV_DEFAULT ||
         !Offsets.contains(cantFail(Each.getName()))))
      Offsets[cantFail(Each.getName())] = cantFail(Each.getValue());
  }
  for (std::string& Name : Kernel.symbols) {
    if (Offsets.contains(Name))
      Name = "+" + std::to_string(Offsets[Name]);
  }
  return Error::success();
}

Expected<std::string> deviceLink(StringRef Sections, Problems& Found) {
  LLVMContext Context;
  Expected<std::vector<std::unique_ptr<Module>>> Modules = readExports(Sections, Context);
  if (!Modules)
    return Modules.takeError();
  if (Modules->empty())
    return "";
  const std::unique_ptr<Module> Created = createHostModule(Context);
  Module& Output = *Created;

  Program Whole(Context, map_to_vector(*Modules, [](const std::unique_ptr<Module>& Each) { return Each.get(); }));
  for (const std::unique_ptr<Module>& Each : *Modules) {
    for (Function* Thunk : definitions(*Each)) {
      if (Error Failure = Thunk->hasFnAttribute(names::SignatureAttribute) ? finishKernel(Whole, *Thunk, Output, Found)
                                                                           : Error::success())
        return Failure;
    }
  }
  return Found.empty() ? createHostTarget("x86-64")->emit(Output, Target::Form::Binary) : std::string();
}

} // namespace reach
