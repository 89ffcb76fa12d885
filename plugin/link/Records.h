#pragma once

#include "format/kernel.hpp"

#include <llvm/IR/Module.h>

namespace reach {

/// Puts compiled kernels into a host module.
class RecordWriter {
public:
  /// Defines an internal reach_kernel_record. Its host code is only declared, until `linkHostCode`.
  llvm::GlobalVariable& add(llvm::Module& Host, format::kernel Kernel, const llvm::Twine& Name);

  /// That code is already optimised, so this comes after the host's own optimisation.
  void linkHostCode(llvm::Module& Host);

private:
  struct HostCode {
    std::string Symbol;
    std::string Placeholder;
    std::string Bitcode;
  };
  std::vector<HostCode> Pending;
};

/// Makes a record give way to the one with this symbol, if the device link step defines it.
void setLinkedRecord(llvm::GlobalVariable& Record, llvm::StringRef Symbol);

/// Has the runtime forget the records when the program or library is unloaded.
void releaseOnUnload(llvm::Module& Host, llvm::ArrayRef<llvm::Constant*> Records);

} // namespace reach
