// The compiled libraries of D, Rust and Fortran, which devices do not have.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace reach {

/// The language whose runtime or standard library has this symbol; empty for any other symbol.
llvm::StringRef runtimeLanguageOf(llvm::StringRef Symbol);

/// Such a symbol as its language spells it.
std::string runtimeNameOf(llvm::StringRef Symbol);

/// Makes each call that never returns from such a library, as for a panic or a failed bounds check, stop the item.
void lowerRuntimeFailures(llvm::Function& F);

} // namespace reach
