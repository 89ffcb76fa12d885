// Passes for what the host's CPU has and other devices lack. Each has its own file.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace reach {

/// Makes the arithmetic of long double, and if asked that of 16-bit floats, calls on integers. Such values are then
/// only moved, which `flatten` can remove. Returns whether there were any.
bool softenFloats(llvm::Module& M, bool Halves);

/// Expands each `memmove` that needs a loop, through pointers in address space 0. LLVM's NVPTX backend silently drops
/// one whose two pointers it finds to be in different spaces.
void expandLongMoves(llvm::Module& M);

/// Expands conversions between floating point and integers of more than 64 bits.
void expandWideConversions(llvm::Module& M);

/// Leaves only simple scalar operations: vectors are only moved, and most intrinsics and wide divisions are expanded.
void expandOperations(llvm::Module& M);

/// Rebuilds every function with only bool, integers of 8, 16, 32 and 64 bits, float, double and pointers. Vectors,
/// aggregates and other integers become several of these. It needs expandOperations first. Pointers of address space 0,
/// other than to variables, move to `GenericSpace`.
void flatten(llvm::Module& M, unsigned GenericSpace, bool KeepsHalves);

/// Writes every offset and size in bytes, so that they stay the host's under another data layout.
void freezeLayout(llvm::Module& M);

/// Limits atomics to the device, and spells out their ordering as fences.
void scopeAtomics(llvm::Module& M, llvm::StringRef Scope);

} // namespace reach
