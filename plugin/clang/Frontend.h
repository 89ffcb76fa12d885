// Runs Clang in this process.
#pragma once

#include "extract/Extractor.h"
#include "format/module.hpp"
#include "support/Problem.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace reach {

struct FrontendJob {
  std::vector<std::string> Arguments; ///< As for clang, with one source file.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files = llvm::vfs::getRealFileSystem();
};

/// A file's unoptimised IR.
struct ParsedUnit {
  std::unique_ptr<llvm::Module> Code;
  std::vector<KernelSource> Kernels;
  std::vector<format::host_function> HostFunctions;
};

/// It may take the unit, and adds what is wrong with it.
using UnitHandler = llvm::function_ref<void(ParsedUnit&, Problems&)>;

/// Returns false if there were errors. Diagnostics are written to `Log`.
bool runFrontend(const FrontendJob& Job, llvm::LLVMContext& Context, llvm::raw_ostream& Log, UnitHandler Handle);

/// Writes the job's source as a precompiled header that does not depend on the times of files.
bool precompile(const FrontendJob& Job, llvm::StringRef Output, llvm::raw_ostream& Log);

/// The arguments, without the program, that clang++ would give the linker for these of its own.
std::vector<std::string> linkerArguments(llvm::ArrayRef<std::string> Arguments);

} // namespace reach
