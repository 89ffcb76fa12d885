// Undoes what the host's flags and ABI did to a function, so that device code is the same under any of them.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace reach {

/// Drops CPU, optimisation-level and instrumentation attributes, sanitizer checks, profile counters and `byval`, and
/// makes the function convergent, so that no optimisation duplicates a barrier in it.
void removeHostResidue(llvm::Function& F);

/// Gives builtins, maths and other declarations the attributes that are true of them on a device.
void describeDeclarations(llvm::Module& M);

} // namespace reach
