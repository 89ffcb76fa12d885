// Runs LLVM's own passes.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace reach {

/// `Pipeline` is as for `opt -passes`. No function counts as a known library call, so none is invented or folded.
void runPasses(llvm::Module& M, llvm::StringRef Pipeline, llvm::TargetMachine* Machine = nullptr);

} // namespace reach
