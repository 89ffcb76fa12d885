#pragma once

#include <llvm/Support/Error.h>

namespace reach {

/// Gives the linker's arguments for an input and an output path.
using LinkCommand = llvm::function_ref<std::vector<std::string>(const char* Input, const char* Output)>;

/// Links an ELF object into a shared one with LLD, in this process.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef Object, LinkCommand MakeCommand);
/// For an object that needs no library.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef Object);

} // namespace reach
