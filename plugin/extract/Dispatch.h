#pragma once

#include "extract/Importer.h"

#include <llvm/IR/Instructions.h>

namespace reach {

/// Removes indirection through function pointers and vtables. Their values stay the host's, and each use compares with
/// the values that the program can produce; any other stops the item. No device then needs function pointers, and
/// objects that the host built work.
class Dispatcher {
public:
  explicit Dispatcher(Importer& Clones) : Clones(Clones), Source(Clones.program()) {}

  /// `F` must be as Clang emitted it, since vtable loads are recognised by their shape.
  void run(llvm::Function& F);

  /// Marks the calls that only the host could have led to. It needs everything to have been imported.
  void markOptionalCalls();

private:
  struct Candidate {
    llvm::Constant* Address;
    llvm::Function* Callee;
  };

  void lowerVirtualFunctionLoads(llvm::CallBase& TypeTest);
  void lowerVirtualFunctionLoad(llvm::LoadInst& Load, llvm::Value& Vtable, llvm::Value& Distance, llvm::Metadata* Type,
                                bool IsMemberPointer);
  void lowerVtableDataLoad(llvm::LoadInst& Load);
  void lowerDynamicCast(llvm::CallBase& Cast);
  void lowerIndirectCall(llvm::CallBase& Call);
  llvm::SmallVector<Candidate> candidatesOf(llvm::CallBase& Call);

  Importer& Clones;
  Program& Source;
  llvm::DenseMap<llvm::Value*, llvm::Function*> VirtualFunctions; ///< By the stand-in for their address.
  llvm::DenseMap<llvm::Function*, llvm::SmallVector<llvm::GlobalValue*>> VtablesWith;
  llvm::SmallVector<std::pair<llvm::WeakVH, llvm::Function*>> Calls;
};

} // namespace reach
