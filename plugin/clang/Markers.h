// In the AST a marker is an annotation, which Clang carries to instantiations, precompiled headers and IR.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class Decl;
} // namespace clang

namespace reach {

/// `Marker` is the name of the IR attribute that it becomes.
void addMarker(clang::Decl& To, llvm::StringRef Marker);
bool hasMarker(const clang::Decl& On, llvm::StringRef Marker);

} // namespace reach
