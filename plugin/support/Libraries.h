// The bitcode libraries that are built into the compiler.
#pragma once

#include <cstdint>
#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace reach {

enum class Library : uint8_t { Device, NvidiaMaths, AmdMaths };

/// Loads it lazily. Null if it was not found when Reach was built.
std::unique_ptr<llvm::Module> loadLibrary(Library Which, llvm::LLVMContext& Context);

} // namespace reach
