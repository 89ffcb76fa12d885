// Runs Clang in this process.
#pragma once

#include "extract/Extractor.h"
#include "support/Problem.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace reach {

struct FrontendJob {
  std::vector<std::string> Arguments; ///< As for clang++, with one source file.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files = llvm::vfs::getRealFileSystem();
};

/// Gets the file's unoptimised IR, and adds what is wrong with it.
using UnitHandler = llvm::function_ref<void(llvm::Module&, llvm::ArrayRef<KernelSource>, Problems&)>;

/// Returns false if there were errors. Diagnostics are written to `Log`.
bool runFrontend(const FrontendJob& Job, llvm::raw_ostream& Log, UnitHandler Handle);

} // namespace reach
