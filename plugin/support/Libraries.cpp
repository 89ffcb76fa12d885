#include "support/Libraries.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/IRSymtab.h>

// The build passes each library's path; that of an empty file if it has none.
#define REACH_EMBED(Name, Path)                                                                                        \
  asm(".pushsection .rodata\n.balign 16\n" #Name "Start:\n.incbin \"" Path "\"\n" #Name "End:\n.popsection");          \
  extern "C" [[gnu::visibility("hidden")]] const char Name##Start[], Name##End[];

REACH_EMBED(DeviceLibrary, REACH_DEVICE_LIBRARY)
REACH_EMBED(NvidiaMaths, REACH_NVIDIA_MATHS)
REACH_EMBED(AmdMaths, REACH_AMD_MATHS)

using namespace llvm;

namespace reach {

std::unique_ptr<Module> loadLibrary(Library Which, LLVMContext& Context) {
  const std::string_view All[] = {
      {DeviceLibraryStart, DeviceLibraryEnd}, {NvidiaMathsStart, NvidiaMathsEnd}, {AmdMathsStart, AmdMathsEnd}};
  const StringRef Bytes = All[static_cast<unsigned>(Which)];
  if (Bytes.empty())
    return nullptr;
  return cantFail(getLazyBitcodeModule({Bytes, "library"}, Context, /*ShouldLazyLoadMetadata=*/true));
}

bool isInDeviceLibrary(StringRef Name) {
  static const auto& Names = *new DenseSet<StringRef>([] {
    const MemoryBufferRef Bytes({DeviceLibraryStart, static_cast<size_t>(DeviceLibraryEnd - DeviceLibraryStart)},
                                "library");
    static const auto& Table =
        *new irsymtab::FileContents(cantFail(irsymtab::readBitcode(cantFail(getBitcodeFileContents(Bytes)))));
    DenseSet<StringRef> Defined;
    for (const irsymtab::Reader::SymbolRef& Each : Table.TheReader.symbols()) {
      // Its vtables and templates of the standard library count as undefined, since the host's library has them too.
      if (Each.isGlobal() && (!Each.isUndefined() || Each.getIRName().starts_with("_Z")))
        Defined.insert(Each.getIRName());
    }
    return Defined;
  }());
  return Names.contains(Name);
}

} // namespace reach
