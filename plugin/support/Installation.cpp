#include "support/Installation.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

using namespace llvm;

namespace reach {

const char* const ClangPath = REACH_CLANG;

std::string installedPath(StringRef Relative) {
  static const char Anchor = 0;
  Dl_info Library{};
  dladdr(&Anchor, &Library);
  SmallString<128> Path;
  if (sys::fs::real_path(Library.dli_fname, Path))
    Path = Library.dli_fname;
  return (sys::path::parent_path(sys::path::parent_path(Path)) + "/" + Relative).str();
}

} // namespace reach
