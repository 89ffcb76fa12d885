// Reads class hierarchies from the Itanium ABI's type_info objects, so that casts and catches are decided at compile
// time.
#pragma once

#include "extract/Program.h"

namespace reach {

/// How far `dynamic_cast` moves a pointer to a `From` whose vtable pointer is `Point`; nothing if the cast fails.
std::optional<int64_t> castDistance(Program& Source, const AddressPoint& Point, llvm::GlobalValue& From,
                                    llvm::GlobalValue& To);

/// Whether an object with this vtable pointer can be a `Type`.
bool canBe(Program& Source, const AddressPoint& Point, llvm::GlobalValue& Type);

/// If a handler for `Caught` takes a `Thrown`, the offset of what it gets: in the object, or for a pointer, in what
/// that points to.
std::optional<int64_t> catchDistance(Program& Source, llvm::GlobalValue& Thrown, llvm::GlobalValue& Caught);

bool isPointerType(const llvm::GlobalValue& Type);

/// Such as "std::out_of_range".
std::string typeName(const llvm::GlobalValue& Type);

} // namespace reach
