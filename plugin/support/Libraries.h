// The bitcode libraries that are built into the compiler.
#pragma once

#include <llvm/ADT/StringRef.h>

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

/// Whether the device library may define a name for others to use. It is much quicker than loading that.
bool isInDeviceLibrary(llvm::StringRef Name);

} // namespace reach
