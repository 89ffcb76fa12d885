#pragma once

#include "support/Problem.h"

#include <clang/Basic/Diagnostic.h>

namespace reach {

void error(clang::DiagnosticsEngine& To, clang::SourceLocation At, const llvm::Twine& Text);
void note(clang::DiagnosticsEngine& To, clang::SourceLocation At, const llvm::Twine& Text);

/// Shows problems that were found in IR as Clang's own, with their source lines.
void diagnose(clang::DiagnosticsEngine& To, const Problems& Found);

} // namespace reach
