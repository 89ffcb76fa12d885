#pragma once

#include <llvm/IR/DIBuilder.h>

namespace reach {

/// Gives cloned functions debug information of their own, with lines only. The host's would drag its types along.
/// Functions from system headers and from Reach's are marked artificial, so that diagnostics can skip them.
class LineTables {
public:
  explicit LineTables(llvm::Module& Device) : Device(Device), Builder(Device) {}

  /// `Clone` still has the locations of `Source`.
  void adopt(const llvm::Function& Source, llvm::Function& Clone);

private:
  llvm::Module& Device;
  llvm::DIBuilder Builder;
  llvm::DICompileUnit* Unit = nullptr;
};

/// Finishes a module's lines for a backend, or drops them if the user did not ask for -g.
void finishLineTables(llvm::Module& Device);

/// The path of a file as the compiler saw it, made absolute where Clang had split it.
std::string pathOf(const llvm::DIFile& File);

} // namespace reach
