#pragma once

#include <llvm/Support/Error.h>

namespace reach {

/// Links an ELF object into a shared one with LLD, in this process.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef Object, llvm::ArrayRef<const char*> Flags);

} // namespace reach
