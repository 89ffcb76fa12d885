#pragma once

#include "format/module.hpp"
#include "link/Records.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace reach {

struct HostCodeOptions {
  bool ExportsVariables = false;
  std::vector<std::string> LinkFlags; ///< As for clang++.
  RecordWriter* Records = nullptr;    ///< Of the kernels that host functions launch.
};

/// Makes a module's host code, and its list of symbols, from its host images and from whatever it needs of `Host`.
/// Symbols that `Host` does not have are left for the loader to find.
llvm::Error addHostCode(format::module& Result, llvm::Module& Host, const HostCodeOptions& Options = {});

/// Has nothing in it.
std::unique_ptr<llvm::Module> createHostModule(llvm::LLVMContext& Context);

} // namespace reach
