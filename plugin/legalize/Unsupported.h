// Which instructions no device can run, and what to tell the user.
#pragma once

#include <optional>
#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace reach {

struct Refusal {
  std::string Error;
  std::string Remedy;
  std::string MissingName{}; ///< Set if a definition from another file would settle it.
};

std::optional<Refusal> whyUnsupported(const llvm::Instruction& I);

} // namespace reach
