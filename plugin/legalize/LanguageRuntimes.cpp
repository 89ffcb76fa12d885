#include "legalize/LanguageRuntimes.h"

#include "support/IR.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace reach {
namespace {

using format::failure_kind;

/// The literal among a call's arguments. Only C's end in a null, so it is the whole constant; formats are not text.
StringRef literalIn(const CallBase& Call) {
  for (const Value* Each : Call.args()) {
    const Value* Pointer =
        isa<ConstantStruct>(Each) ? cast<User>(Each)->op_end()[-1].get() : Each; // As a D string ends.
    if (StringRef Text; Pointer->getType()->isPointerTy() && getConstantStringInfo(Pointer, Text))
      return all_of(Text, isPrint) ? Text : "";
  }
  return "";
}

std::pair<failure_kind, std::string> describeFailure(const CallBase& Call) {
  static const Regex Bounds("^_d_arraybounds|panic_bounds_check|slice_.*_fail");
  const std::string Name = runtimeNameOf(calleeName(Call));
  if (Bounds.match(Name))
    return {failure_kind::abort, "an index is out of bounds"};
  if (Name == "__assert" || Name == "_d_assert_msg")
    return {failure_kind::assertion, literalIn(Call).str()};
  if (Name == "_d_assert") // Its literal is the name of a file.
    return {failure_kind::assertion, ""};
  if (Name == "_d_throw_exception")
    return {failure_kind::exception, ""};
  if (Name == "_FortranAStopStatement")
    return {failure_kind::abort, "a STOP statement"};
  const StringRef Literal = literalIn(Call);
  return {failure_kind::abort, Literal.empty() ? "in " + Name : Literal.str()};
}

bool endsInRuntime(const CallBase& Call) {
  const Function* Callee = Call.getCalledFunction();
  // Flang does not mark the calls that never return. D without its runtime uses C's __assert.
  return Callee && Callee->isDeclaration() &&
         (Call.doesNotReturn() || isa_and_nonnull<UnreachableInst>(Call.getNextNode())) &&
         (Callee->getName() == "__assert" || !runtimeLanguageOf(Callee->getName()).empty());
}

} // namespace

StringRef runtimeLanguageOf(StringRef Symbol) {
  static const std::pair<StringRef, Regex> Languages[] = {
      {"D",
       Regex("^(_d_|_aa[A-Z]|_aApply|_adEq|gc_(malloc|qalloc|calloc)$|_D(3std|4core|6object|2rt|[0-9]+TypeInfo))")},
      // Rust has two manglings, of which the older is like that of C++ but ends in a hash.
      {"Rust", Regex(R"(^_ZN(4core|5alloc|3std|.*\$(core|alloc|std)\.\.).*17h[0-9a-f]{16}E$|)"
                     "^_R[A-Z].*_(4core|5alloc|3std|7___rustc)|^__rust_|^rust_eh_")},
      {"Fortran", Regex("^_FortranA")}};
  const auto* Found = find_if(Languages, [&](const auto& Each) { return Each.second.match(Symbol); });
  return Found != std::end(Languages) ? Found->first : "";
}

std::string runtimeNameOf(StringRef Symbol) {
  static const Regex Hash("::h[0-9a-f]{16}$");
  if (!Symbol.consume_front("_D"))
    return Hash.sub("", demangle(Symbol));
  // LLVM cannot demangle D's types, but the names before them are each a length and a text.
  SmallVector<StringRef> Parts;
  for (size_t Length = 0; !Symbol.consumeInteger(10, Length); Symbol.consume_front("__T")) {
    Parts.push_back(Symbol.take_front(Length));
    Symbol = Symbol.substr(Length);
  }
  return join(Parts, ".");
}

void lowerRuntimeFailures(Function& F) {
  for (BasicBlock& Block : F) {
    const auto At = find_if(Block, [](Instruction& I) { return isa<CallInst>(I) && endsInRuntime(cast<CallInst>(I)); });
    if (At == Block.end())
      continue;
    const auto [Kind, Message] = describeFailure(cast<CallInst>(*At));
    failAt(*At, Kind, nullptr, createString(*F.getParent(), Message));
  }
}

} // namespace reach
