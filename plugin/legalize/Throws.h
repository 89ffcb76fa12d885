// Reads what Clang emits for a throw expression.
#pragma once

#include "format/kernel.hpp"

#include <llvm/IR/DebugLoc.h>

namespace llvm {
class CallBase;
class GlobalValue;
class Value;
} // namespace llvm

namespace reach {

class Extractor;

/// How an item fails: the arguments of createSite.
struct Ending {
  format::failure_kind Kind = format::failure_kind::abort;
  llvm::Value* Type = nullptr;
  llvm::Value* Message = nullptr; ///< Null, a constant, or a parameter of the function.
  llvm::DebugLoc Location{};
};

/// The program's type_info for what a call of __cxa_throw throws; null if that is not a constant.
llvm::GlobalValue* thrownType(llvm::CallBase& Throw, Extractor& Source);

/// The failure that it is if nothing catches it.
Ending describeThrow(llvm::CallBase& Throw, Extractor& Source);

} // namespace reach
