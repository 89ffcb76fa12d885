// What is wrong with the user's code. Faults of the compiler itself are llvm::Errors.
#pragma once

#include <string>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class Twine;
class raw_ostream;
} // namespace llvm

namespace reach {

struct Message {
  std::string File; ///< Empty if the place is unknown.
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Text;
  bool operator==(const Message&) const = default;
};

struct Problem {
  Message Error;
  std::vector<Message> Notes;
};

using Problems = std::vector<Problem>;

/// The innermost place in the user's own code that leads to `At`. Where calls from several places could, it is the
/// place in the library.
Message locate(const llvm::Instruction& At);

/// Adds an error at the user's line, with the chain of calls from the kernel, unless that line has it already.
void report(Problems& Found, const llvm::Instruction& At, const llvm::Twine& Error, const llvm::Twine& Remedy);

/// Gives `-Rpass-missed=reach` a line to show, through the context of a function of the user's.
void remark(llvm::Function& About, const Message& Missed);

/// Prints as Clang would, for when Clang is not there.
void print(const Problem& Each, llvm::raw_ostream& Out);

} // namespace reach
