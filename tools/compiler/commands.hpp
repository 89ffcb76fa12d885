// The subcommands of `reach` that need LLVM. Each has its own file.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace reach::tool {

using arguments = llvm::ArrayRef<llvm::StringRef>;

llvm::Error inspect(arguments given);
llvm::Error translate(arguments given);

/// Takes `name VALUE` or `name=VALUE` from the front of `rest`, if that is what is there.
bool take_option(arguments& rest, llvm::StringRef name, std::string& value);

} // namespace reach::tool
