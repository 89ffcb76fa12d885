// The IR that an object file holds for the device link step.
#pragma once

#include "extract/Extractor.h"

#include <llvm/Support/Error.h>

namespace reach {

/// A kernel that needs, or could use, functions from other files.
struct UnfinishedKernel {
  const KernelSource* Source;
  llvm::GlobalVariable* Record;
};

/// Adds a section, which is never loaded, with the IR of whatever another file's kernel could reach and of the
/// unfinished kernels. Host symbols whose addresses that IR needs get names that the link step's object can use.
void exportForDeviceLink(llvm::Module& Host, llvm::ArrayRef<UnfinishedKernel> Kernels, llvm::StringRef Targets);

/// Reads the sections of any number of files, one after another, with function bodies left until they are needed.
/// Returns no modules if there is no unfinished kernel among them.
llvm::Expected<std::vector<std::unique_ptr<llvm::Module>>> readExports(llvm::StringRef Sections,
                                                                       llvm::LLVMContext& Context);

} // namespace reach
