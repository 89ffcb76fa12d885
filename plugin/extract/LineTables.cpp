#include "extract/LineTables.h"

#include "support/IR.h"
#include "support/Names.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace reach {

std::string pathOf(const DIFile& File) {
  SmallString<128> Path;
  if (sys::path::is_relative(File.getFilename()))
    Path = File.getDirectory();
  sys::path::append(Path, File.getFilename());
  return std::string(Path);
}

void finishLineTables(Module& Device) {
  const NamedMDNode* Units = Device.getNamedMetadata("llvm.dbg.cu");
  if (!Units || (Device.debug_compile_units().empty() &&
                 !Device.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled("reach"))) {
    StripDebugInfo(Device);
    return;
  }
  // A backend emits lines only for a function that is described itself, which those that Reach made are not.
  auto* Unit = cast<DICompileUnit>(Units->getOperand(0));
  DIBuilder Builder(Device, true, Unit);
  for (Function* F : definitions(Device)) {
    if (F->getSubprogram())
      continue;
    DISubprogram* Own =
        Builder.createFunction(Unit->getFile(), F->getName(), "", Unit->getFile(), 0,
                               Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), 0,
                               DINode::FlagArtificial, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
    Builder.finalizeSubprogram(Own);
    F->setSubprogram(Own);
    DILocation* Start = DILocation::get(F->getContext(), 0, 0, Own);
    DenseMap<const MDNode*, MDNode*> Chains;
    for (Instruction& I : instructions(*F)) {
      const DebugLoc Old = I.getDebugLoc();
      I.setDebugLoc(Old ? DILocation::get(F->getContext(), Old.getLine(), Old.getCol(), Old.getScope(),
                                          DebugLoc::appendInlinedAt(Old, Start, F->getContext(), Chains))
                        : Start);
    }
  }
}

void LineTables::adopt(const Function& Source, Function& Clone) {
  const DISubprogram* Old = Source.getSubprogram();
  if (!Old) {
    stripDebugInfo(Clone);
    return;
  }
  // Clang shortens a path that starts like the working directory. Names must open from there all the same. Unless -g
  // asked for it, the directory itself stays out, so that builds do not depend on it.
  const DICompileUnit* OldUnit = Old->getUnit();
  const bool IsEmitted = OldUnit->getEmissionKind() != DICompileUnit::NoDebug;
  const auto FileOf = [&](const DIFile* File) {
    if (File->getDirectory() == OldUnit->getDirectory())
      return Builder.createFile(File->getFilename(), IsEmitted ? File->getDirectory() : "");
    return Builder.createFile(pathOf(*File), "");
  };
  if (!Unit) {
    Unit = Builder.createCompileUnit(dwarf::DW_LANG_C_plus_plus_14, FileOf(OldUnit->getFile()), "Reach", true, "", 0,
                                     "", IsEmitted ? DICompileUnit::LineTablesOnly : DICompileUnit::NoDebug);
    if (!Device.getModuleFlag("Debug Info Version"))
      Device.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  }

  const bool IsLibrary = Source.hasFnAttribute(names::SystemHeaderAttribute) || Old->isArtificial();
  DIFile* File = FileOf(Old->getFile());
  DISubprogram* New = Builder.createFunction(File, Old->getName(), Source.getName(), File, Old->getLine(),
                                             Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
                                             Old->getScopeLine(), IsLibrary ? DINode::FlagArtificial : DINode::FlagZero,
                                             DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  Builder.finalizeSubprogram(New);
  Clone.setSubprogram(New);

  const auto Move = [&](const DILocation* Location) {
    while (Location->getInlinedAt())
      Location = Location->getInlinedAt();
    DILocalScope* Scope = New;
    if (Location->getFile() != Old->getFile())
      Scope = Builder.createLexicalBlockFile(New, FileOf(Location->getFile()));
    return DILocation::get(Clone.getContext(), Location->getLine(), Location->getColumn(), Scope);
  };
  for (Instruction& I : instructions(Clone)) {
    if (I.getDebugLoc())
      I.setDebugLoc(Move(I.getDebugLoc()));
    else if (isa<CallBase>(I)) // Whatever is inlined needs a place to be inlined at.
      I.setDebugLoc(DILocation::get(Clone.getContext(), 0, 0, New));
    updateLoopMetadataDebugLocations(I,
                                     [&](Metadata* Operand) { return isa<DILocation>(Operand) ? nullptr : Operand; });
  }
}

} // namespace reach
