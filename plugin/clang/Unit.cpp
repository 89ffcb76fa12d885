#include "clang/Unit.h"

#include "support/IR.h"
#include "support/Names.h"
#include "clang/KernelFinder.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace reach {
namespace {

/// Moves Reach's entries out of the module's list of annotations.
void adoptMarkers(Module& M) {
  GlobalVariable* List = M.getNamedGlobal("llvm.global.annotations");
  if (!List)
    return;
  SmallVector<Constant*> Others;
  for (Value* Operand : List->getInitializer()->operand_values()) {
    auto* Entry = cast<Constant>(Operand);
    StringRef Marker;
    if (!getConstantStringInfo(Entry->getOperand(1), Marker) || !Marker.starts_with("reach-"))
      Others.push_back(Entry);
    else if (auto* F = dyn_cast<Function>(Entry->getOperand(0)->stripPointerCastsAndAliases()))
      F->addFnAttr(Marker);
    else if (auto* Variable = dyn_cast<GlobalVariable>(Entry->getOperand(0)))
      Variable->addAttribute(Marker);
  }
  if (Others.empty())
    List->eraseFromParent();
  else
    List->replaceInitializer(ConstantArray::get(ArrayType::get(Others.front()->getType(), Others.size()), Others));
  for (GlobalValue& Each : M.global_values())
    Each.removeDeadConstantUsers();
}

std::string normalised(StringRef Path) {
  SmallString<128> Result(Path);
  sys::path::remove_dots(Result);
  return std::string(Result);
}

/// Whether each included file is a library's, by the name that debug information gives it.
StringMap<bool> classifyHeaders(clang::CompilerInstance& Compiler) {
  const clang::SourceManager& Sources = Compiler.getSourceManager();
  StringMap<bool> IsLibrary;
  for (const auto& [File, Contents] : make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
    if (File == Sources.getFileEntryRefForID(Sources.getMainFileID()))
      continue;
    const bool IsSystem =
        clang::SrcMgr::isSystem(Compiler.getPreprocessor().getHeaderSearchInfo().getFileDirFlavor(File));
    SmallString<128> Name(Contents->Filename);
    for (const auto& [From, To] : reverse(Compiler.getCodeGenOpts().DebugPrefixMap)) {
      if (sys::path::replace_path_prefix(Name, From, To))
        break;
    }
    IsLibrary[normalised(Name)] = IsSystem || File.getName().contains("include/reach/");
  }
  return IsLibrary;
}

void markHeaderFunctions(Module& M, const StringMap<bool>& Headers) {
  DenseMap<const DIFile*, StringMap<bool>::const_iterator> Known;
  for (Function& F : M) {
    if (!F.getSubprogram())
      continue;
    const DIFile* File = F.getSubprogram()->getFile();
    const auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew) {
      const std::string Name = normalised(File->getFilename());
      Entry->second = Headers.find(Headers.contains(Name) ? Name : normalised(pathOf(*File)));
    }
    if (Entry->second == Headers.end())
      continue;
    F.addFnAttr(names::HeaderAttribute);
    if (Entry->second->getValue())
      F.addFnAttr(names::SystemHeaderAttribute);
  }
}

/// The function that a thunk is for, which it then no longer tells.
Function* takeCallee(Function& Thunk) {
  CallBase* Identify =
      *find_if(collect<CallBase>(Thunk), [](CallBase* Call) { return calleeName(*Call) == names::KernelRecord; });
  auto* Callee = cast<Function>(Identify->getArgOperand(0)->stripPointerCastsAndAliases());
  replace(*Identify, nullptr);
  return Callee;
}

} // namespace

Unit::Unit(clang::CompilerInstance& Compiler)
    : Compiler(Compiler), HadTypeTests(Compiler.getCodeGenOpts().WholeProgramVTables) {
  clang::CodeGenOptions& Options = Compiler.getCodeGenOpts();
  if (Options.getDebugInfo() == codegenoptions::NoDebugInfo)
    Options.setDebugInfo(codegenoptions::LocTrackingOnly);
  Options.WholeProgramVTables = true;
  Options.LTOUnit = true;
}

std::unique_ptr<clang::ASTConsumer> Unit::createConsumer() { return createKernelFinder(Compiler, Marked); }

std::vector<KernelSource> Unit::annotate(Module& M) {
  adoptMarkers(M);
  markHeaderFunctions(M, classifyHeaders(Compiler));
  std::vector<KernelSource> Kernels;
  for (format::signature& Signature : std::exchange(Marked.Kernels, {})) {
    Function* Thunk = M.getFunction(Signature.symbol);
    Function* Kernel = takeCallee(*Thunk);
    Thunk->addFnAttr(names::SystemHeaderAttribute);
    Signature.symbol = entrySymbol(Signature.name, Kernel->getName());
    Kernels.push_back({Thunk, std::move(Signature), Kernel});
  }
  for (format::host_function& Each : Marked.HostFunctions) {
    Function* Thunk = M.getFunction(Each.signature.symbol);
    Each.signature.symbol = takeCallee(*Thunk)->getName();
    if (!collect<CallBase>(*Thunk).empty())
      Each.thunk = Thunk->getName();
  }
  removeFromUsedLists(M, [](Constant* Each) {
    const auto* F = dyn_cast<Function>(Each);
    return F && (F->getName().starts_with("reach.thunk.") || F->hasFnAttribute(names::KernelAttribute));
  });
  for (const KernelSource& Each : Kernels) {
    Each.Thunk->removeDeadConstantUsers();
    Each.Kernel->removeDeadConstantUsers();
  }
  return Kernels;
}

void Unit::restore(Module& M) const {
  if (!HadTypeTests)
    removeTypeTests(M);
}

} // namespace reach
