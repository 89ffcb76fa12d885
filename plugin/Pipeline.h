// From a kernel in the user's program to its images.
#pragma once

#include "extract/Extractor.h"
#include "format/jit.hpp"
#include "legalize/Legalize.h"
#include "targets/Target.h"

namespace reach {

/// In the order in which they come.
enum class Stage : uint8_t { Extracted, Legalised, Optimised, Portable, Lowered };

/// Sees a kernel's module after each stage.
using StageObserver = std::function<void(Stage, const llvm::Module&)>;

struct PortableKernel {
  format::kernel Description; ///< With no images yet. If it has `missing` names, it has no IR either.
  /// Whether it calls through a pointer or a vtable that another file could supply more callees for.
  bool IsOpen = false;
};

/// Extracts a kernel and legalises it to portable IR. Nothing, if it adds to `Found`.
std::optional<PortableKernel> makePortable(Program& Source, const KernelSource& Kernel, Visibility Known,
                                           Problems& Found, const StageObserver& Observe = {});

/// Inlines the reach::functions that a kernel awaits, and finishes its portable IR.
llvm::Error supplyFunctions(format::kernel& Kernel, llvm::ArrayRef<format::supplied_function> Functions,
                            Problems& Found);

/// Reports what would stop a kernel from calling the module's [[reach::device]] functions.
void checkDeviceFunctions(Program& Source, llvm::Module& Host, Problems& Found);

/// Reads a kernel's portable IR into a context, and lowers it for a target. The target fills in its part of `Image`.
llvm::Expected<std::unique_ptr<llvm::Module>> lowerKernel(const format::kernel& Kernel, Target& For,
                                                          llvm::LLVMContext& Context, format::image& Image,
                                                          const format::assumptions& Assumed = {});

/// Adds an image for each target. A host image's code is bitcode that defines its entry symbol, for the caller to take
/// out and link.
llvm::Error addImages(format::kernel& Kernel, const TargetList& Targets, const format::assumptions& Assumed = {});

/// Both steps, for a kernel that misses nothing. Nothing, if it has errors.
std::optional<PortableKernel> compileKernel(Program& Source, const KernelSource& Kernel, Visibility Known,
                                            const TargetList& Targets, Problems& Found);

/// Compiles the kernels of one file and checks its device functions. Empty if it adds to `Found`.
std::vector<PortableKernel> compileKernels(llvm::Module& Host, llvm::ArrayRef<KernelSource> Kernels, Visibility Known,
                                           const TargetList& Targets, Problems& Found);

} // namespace reach
