// Builds modules. Each function returns nothing if it cannot, and says why in `Log`.
#pragma once

#include "format/jit.hpp"
#include "clang/Frontend.h"

namespace reach {

/// `Prepare` says how to run Clang on one of the job's C or C++ sources.
std::optional<format::module> buildModule(const format::source_job& Job,
                                          llvm::function_ref<FrontendJob(const format::source_file&)> Prepare,
                                          llvm::raw_ostream& Log);

std::optional<format::module> buildModule(format::kernel_job Job, llvm::raw_ostream& Log);

} // namespace reach
