#include "link/DeviceLink.h"

#include "Pipeline.h"
#include "format/archive.hpp"
#include "link/Export.h"
#include "link/Records.h"
#include "support/IR.h"
#include "support/Names.h"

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
  if (const std::optional<PortableKernel> Kernel = compileKernel(Whole, Source, Visibility::WholeProgram, *Targets, Found)) {
    RecordWriter Records;
    GlobalVariable& Record = Records.add(Output, Kernel->Description, Text(names::LinkedRecordAttribute));
    Record.setLinkage(GlobalValue::ExternalLinkage);
    Record.setVisibility(GlobalValue::HiddenVisibility);
    Records.linkHostCode(Output);
  }
  return Error::success();
}

} // namespace

Expected<std::string> deviceLink(StringRef Sections, Problems& Found) {
  LLVMContext Context;
  Expected<std::vector<std::unique_ptr<Module>>> Modules = readExports(Sections, Context);
  if (!Modules)
    return Modules.takeError();
  if (Modules->empty())
    return "";
  Module Output("reach device link", Context);
  Output.setTargetTriple(Modules->front()->getTargetTriple());
  Output.setDataLayout(Modules->front()->getDataLayout());
  Output.setPICLevel(PICLevel::BigPIC);

  Program Whole(Context, map_to_vector(*Modules, [](const std::unique_ptr<Module>& Each) { return Each.get(); }));
  for (const std::unique_ptr<Module>& Each : *Modules) {
    for (Function* Thunk : definitions(*Each)) {
      if (Error Failure = Thunk->hasFnAttribute(names::SignatureAttribute) ? finishKernel(Whole, *Thunk, Output, Found) : Error::success())
        return Failure;
    }
  }
  return Found.empty() ? createHostTarget("x86-64")->emit(Output, Target::Form::Binary) : std::string();
}

} // namespace reach
