// Where Reach and Clang are.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace reach {

/// The clang++ that Reach was built for.
extern const char* const ClangPath;

/// A path relative to the folder that holds Reach's `bin`, `include` and `lib`.
std::string installedPath(llvm::StringRef Relative);

} // namespace reach
