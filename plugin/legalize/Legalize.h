// The passes that turn ordinary C++ into portable device IR, in the order in which they run. Each has its own file.
#pragma once

#include "format/kernel.hpp"
#include "support/Problem.h"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace reach {

class Extractor;

/// Whether other files may yet supply definitions.
enum class Visibility : uint8_t { OneFile, WholeProgram };

// ---- On each function as it is extracted ----

/// Rewrites x86 intrinsics, and the inline assembly that header libraries use, as generic IR. Others are left.
void lowerX86(llvm::Function& F);

/// Leaves only the maths intrinsics that every device computes exactly. The rest become calls of libm's names, which
/// the device library or the target supplies.
void lowerMaths(llvm::Function& F);

/// Whether this is one of the libm functions that each target takes from its vendor.
bool isVendorMaths(const llvm::Function& F);

/// Lets one item initialise a function-local static while the others wait, even those in lock step with it.
void lowerStaticGuards(llvm::Function& F);

// ---- Before optimisation; variables must be in SSA form ----

/// Makes each reach::local a variable.
void lowerLocalMemory(llvm::Module& M, Problems& Found);

/// Passes variadic arguments in a buffer.
void lowerVariadics(llvm::Module& M);

/// Where an item is bound to fail, makes it fail before any call that a device cannot make.
void cutUnsupportedErrorPaths(llvm::Module& M, Extractor& Source, Visibility Known);

/// Makes a throw that no handler could take a failure, and the others early returns. No unwinding remains.
void lowerExceptions(llvm::Module& M, Extractor& Source);

/// Where an item is bound to fail, makes it fail before building the text of a message.
void cutMessageBuilding(llvm::Module& M, Extractor& Source);

// ---- After optimisation, so that dead code does not count ----

/// Reports what cannot run on a device. Functions and variables that another file may define go to `Missing`.
void validate(llvm::Module& M, Visibility Known, Problems& Found, std::vector<std::string>& Missing);

/// Moves the frames of recursive functions, and arrays of run-time size, to a stack that grows on the device heap.
/// The call graph then has no cycles.
void lowerRecursion(llvm::Module& M);

/// Replaces each description of a failure with its number in the kernel's table, at the user's line that leads to it.
void numberFailureSites(llvm::Module& M, format::kernel& Kernel);

/// Moves host variables, host addresses and constants that hold pointers to the kernel's data block.
void lowerGlobals(llvm::Module& M, format::kernel& Kernel, Problems& Found);

/// Surrounds the kernel with what each item must do first and last, such as reporting its failure.
void addItemFrame(llvm::Module& M, format::kernel& Kernel);

/// Makes a failure return from every function up to that frame.
void lowerFailures(llvm::Module& M);

/// Inlines every function that uses a builtin or local memory, and reduces the builtins to those that targets lower.
void lowerBuiltins(llvm::Module& M, format::kernel& Kernel);

/// Puts the per-item variables on the entry point's stack, and passes them to the functions that need them.
void lowerItemVariables(llvm::Module& M);

/// Reports a kernel that needs more private memory than devices have.
void checkPrivateMemory(llvm::Function& Entry, Problems& Found);

/// The module's one external definition.
llvm::Function& entryOf(llvm::Module& M);

} // namespace reach
