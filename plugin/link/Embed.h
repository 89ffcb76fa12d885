#pragma once

#include "Pipeline.h"
#include "link/Records.h"

namespace reach {

struct EmbedOptions {
  std::string Targets; ///< A valid list for parseTargets.
  Visibility Known = Visibility::OneFile;
};

/// Makes records of a file's compiled kernels, points its launches at those, and exports its IR for the device link
/// step.
void embedKernels(llvm::Module& Host, llvm::ArrayRef<KernelSource> Kernels, llvm::ArrayRef<PortableKernel> Compiled,
                  const EmbedOptions& Options, RecordWriter& Records, Problems& Found);

} // namespace reach
