// Runs LLVM's own passes.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace reach {

/// In a kernel no function counts as a known library call, so none is invented or folded.
enum class CodeKind : bool { Kernel, Host };

/// `Pipeline` is as for `opt -passes`.
void runPasses(llvm::Module& M, llvm::StringRef Pipeline, llvm::TargetMachine* Machine = nullptr,
               CodeKind Kind = CodeKind::Kernel);

/// The same for a pipeline of function passes.
void runPasses(llvm::Function& F, llvm::StringRef Pipeline, llvm::TargetMachine* Machine);

} // namespace reach
