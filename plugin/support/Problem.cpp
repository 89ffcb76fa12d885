#include "support/Problem.h"

#include "support/IR.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace reach {
namespace {

/// The calls that lead to `F` from the entry point by a shortest path, innermost first.
SmallVector<const Instruction*> shortestCallChain(const Function& F) {
  SetVector<const Function*> Seen;
  DenseMap<const Function*, const CallBase*> CallTowardsF;
  Seen.insert(&F);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Function* Callee = Seen[Next];
    if (!Callee->hasLocalLinkage()) {
      SmallVector<const Instruction*> Chain;
      for (; Callee != &F; Callee = cast<CallBase>(Chain.back())->getCalledFunction())
        Chain.push_back(CallTowardsF[Callee]);
      std::ranges::reverse(Chain);
      return Chain;
    }
    for (const User* Each : Callee->users()) {
      const auto* Call = dyn_cast<CallBase>(Each);
      if (Call && Call->getCalledFunction() == Callee && Seen.insert(Call->getFunction()))
        CallTowardsF[Call->getFunction()] = Call;
    }
  }
  return {};
}

/// Appends the source frames of an instruction, innermost first.
void appendFrames(const Instruction& At, SmallVectorImpl<const DILocation*>& Frames) {
  for (const DILocation* Frame = At.getDebugLoc().get(); Frame; Frame = Frame->getInlinedAt())
    Frames.push_back(Frame);
}

bool isUsers(const DILocation* Frame) {
  return Frame->getLine() != 0 && !Frame->getScope()->getSubprogram()->isArtificial();
}

Message at(const DILocation* Frame, const Twine& Text) {
  return {Frame->getFilename().str(), Frame->getLine(), Frame->getColumn(), Text.str()};
}

std::string functionOf(const DILocation* Frame) {
  return sourceName(Frame->getScope()->getSubprogram()->getLinkageName());
}

} // namespace

Message locate(const Instruction& At) {
  SmallVector<const DILocation*> Frames;
  SmallPtrSet<const Function*, 8> Seen;
  for (const Instruction* Step = &At; Step && Seen.insert(Step->getFunction()).second;) {
    appendFrames(*Step, Frames);
    const Function* Caller = Step->getFunction();
    Step = Caller->hasOneUse() ? dyn_cast<Instruction>(Caller->user_back()) : nullptr;
  }
  if (Frames.empty())
    return {};
  const auto* Own = find_if(Frames, isUsers);
  return at(Own != Frames.end() ? *Own : Frames.front(), "");
}

void report(Problems& Found, const Instruction& At, const Twine& Error, const Twine& Remedy) {
  SmallVector<const DILocation*> Frames;
  appendFrames(At, Frames);
  for (const Instruction* Call : shortestCallChain(*At.getFunction()))
    appendFrames(*Call, Frames);
  erase_if(Frames, [](const DILocation* Frame) { return Frame->getLine() == 0; });

  Problem New{.Error = {.Text = Error.str()}};
  if (!Frames.empty()) {
    const auto* Own = find_if(Frames, isUsers);
    if (Own == Frames.end())
      Own = Frames.begin();
    New.Error = at(*Own, Error);
    if (Own != Frames.begin())
      New.Notes.push_back(at(Frames.front(), "it happens here, in '" + functionOf(Frames.front()) + "'"));
    // Library frames that lead only to the user's outermost function, such as those of parallel_for, say nothing.
    const auto* Outermost = std::max<const DILocation* const*>(Own, find_if(reverse(Frames), isUsers).base() - 1);
    for (const auto* Frame = Own; Frame != Outermost; ++Frame)
      New.Notes.push_back(
          at(Frame[1], "'" + functionOf(*Frame) + "' is called here, by '" + functionOf(Frame[1]) + "'"));
    const DISubprogram* Kernel = (*Outermost)->getScope()->getSubprogram();
    New.Notes.push_back({Kernel->getFilename().str(), Kernel->getLine(), 1,
                         "'" + functionOf(*Outermost) + "' runs on the device as a kernel"});
  }
  if (any_of(Found, [&](const Problem& Old) { return Old.Error == New.Error; }))
    return;
  New.Notes.push_back({.Text = Remedy.str()});
  Found.push_back(std::move(New));
}

void remark(Function& About, const Message& Missed) {
  LLVMContext& Context = About.getContext();
  if (!Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("reach"))
    return;
  DIBuilder Lines(*About.getParent());
  DIFile* File = Lines.createFile(Missed.File, "");
  const DebugLoc Place(DILocation::get(Context, Missed.Line, Missed.Column,
                                       Lines.createFunction(File, "", "", File, Missed.Line, nullptr, Missed.Line)));
  Context.diagnose(OptimizationRemarkMissed("reach", "NotVectorised", Place, &About.front()) << Missed.Text);
}

void print(const Problem& Each, raw_ostream& Out) {
  const auto Print = [&](const Message& Line, StringRef Severity) {
    if (!Line.File.empty())
      Out << Line.File << ':' << Line.Line << ':' << Line.Column << ": ";
    Out << Severity << ": " << Line.Text << '\n';
  };
  Print(Each.Error, "error");
  for (const Message& Note : Each.Notes)
    Print(Note, "note");
}

} // namespace reach
