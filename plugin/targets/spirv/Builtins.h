// LLVM's SPIR-V backend knows instructions as calls of functions with mangled names.
#pragma once

#include "support/IR.h"

namespace reach::spirv {

constexpr unsigned LocalSpace = 3;
constexpr unsigned GenericSpace = 4;

constexpr uint32_t DeviceScope = 1;
constexpr uint32_t GroupScope = 2;

/// Calls __spirv_<Name>.
llvm::CallInst* callBuiltin(Builder& B, const llvm::Twine& Name, llvm::Type* Result,
                            llvm::ArrayRef<llvm::Value*> Args = {});

/// The memory semantics of an ordering, for both global and local memory.
llvm::Value* semantics(Builder& B, llvm::AtomicOrdering Ordering);

/// Makes calls of the maths, intrinsics and atomics that are left after `flatten`.
void lowerToBuiltins(llvm::Module& M);

} // namespace reach::spirv
