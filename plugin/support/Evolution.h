#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace reach {

/// LLVM's scalar evolution of a function, with what it refers to. `Dominators` and `Loops` must outlive it.
struct FunctionEvolution {
  FunctionEvolution(llvm::Function& F, llvm::DominatorTree& Dominators, llvm::LoopInfo& Loops)
      : Library(F.getParent()->getTargetTriple()), LibraryInfo(Library), Assumptions(F),
        Evolution(F, LibraryInfo, Assumptions, Dominators, Loops) {}

  llvm::TargetLibraryInfoImpl Library;
  llvm::TargetLibraryInfo LibraryInfo;
  llvm::AssumptionCache Assumptions;
  llvm::ScalarEvolution Evolution;
};

} // namespace reach
