// The values that a kernel loads from its arguments, which a launch can know.
#pragma once

#include "format/jit.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class Argument;
class Function;
class LoadInst;
} // namespace llvm

namespace reach {

struct WordLoad {
  llvm::LoadInst* Load;
  format::argument_word Word;
};

/// The loads of up to 8 bytes at constant offsets from one of the entry point's parameters.
llvm::SmallVector<WordLoad> loadsFrom(llvm::Argument& Block);

/// Replaces those loads whose bytes are all known.
void foldLoads(llvm::Argument& Block, llvm::ArrayRef<format::known_word> Known);
void foldArgumentWords(llvm::Function& Entry, llvm::ArrayRef<format::known_word> Known);

/// Fills in the kernel's shape_words and pointer_words.
void findArgumentWords(llvm::Function& Entry, format::kernel& Kernel);

} // namespace reach
