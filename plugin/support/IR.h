// Small tools for IR that several passes share.
#pragma once

#include "format/kernel.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>
#include <string>

namespace reach {

using Builder = llvm::IRBuilder<>;
using FunctionSet = llvm::SetVector<llvm::Function*>;

/// The instructions of one class, gathered so that the caller may change the function.
template <class T = llvm::Instruction>
llvm::SmallVector<T*> collect(llvm::Function& F) {
  llvm::SmallVector<T*> Found;
  for (llvm::Instruction& I : llvm::instructions(F)) {
    if (auto* Match = llvm::dyn_cast<T>(&I))
      Found.push_back(Match);
  }
  return Found;
}

/// The functions with bodies, gathered likewise.
llvm::SmallVector<llvm::Function*> definitions(llvm::Module& M);

llvm::SmallVector<llvm::CallBase*> callsTo(llvm::Function& Callee);
llvm::SmallVector<llvm::CallBase*> callsTo(llvm::Module& M, llvm::StringRef Name);

/// The name of the function that `V` calls; empty if it is no direct call.
llvm::StringRef calleeName(const llvm::Value& V);

bool isUsed(const llvm::Module& M, llvm::StringRef Name);

/// Calls a function by name, declaring it from the arguments if need be.
llvm::CallInst* callByName(Builder& B, llvm::StringRef Name, llvm::Type* Result,
                           llvm::ArrayRef<llvm::Value*> Args = {});

/// Erases an instruction that must not be a terminator, other than an invoke. `New` may be null if nothing uses it.
void replace(llvm::Instruction& Old, llvm::Value* New);

/// Replaces each call to `Name` with what `Lower` builds in front of it.
void replaceCalls(llvm::Module& M, llvm::StringRef Name,
                  llvm::function_ref<llvm::Value*(Builder&, llvm::CallBase&)> Lower);

/// Adds every direct or indirect caller of the functions.
void addCallers(FunctionSet& Functions);

/// The functions that refer to `Global`, after turning the constant expressions in between into instructions.
FunctionSet functionsUsing(llvm::GlobalValue& Global);

/// Moves the body, name and attributes of `Old` to a function with more parameters, which is never variadic. `Old` is
/// left as a declaration, with its calls.
llvm::Function* withExtraParameters(llvm::Function& Old, llvm::ArrayRef<llvm::Type*> Extra);

/// Replaces a call or invoke with one to `Callee`.
llvm::CallBase* redirect(llvm::CallBase& Old, llvm::Function& Callee, llvm::ArrayRef<llvm::Value*> Args);

llvm::AllocaInst* createAlloca(llvm::Function& F, llvm::Type* Type, llvm::MaybeAlign Alignment = std::nullopt);
llvm::AllocaInst* createByteAlloca(llvm::Function& F, uint64_t Bytes, llvm::Align Alignment);

/// Replaces an alloca with memory elsewhere, whose address `Address` builds in front of each use.
void relocateAlloca(llvm::AllocaInst& Alloca, llvm::function_ref<llvm::Value*(Builder&)> Address);

/// The place at which to build a value for this use.
llvm::Instruction* insertionPointFor(llvm::Use& Operand);

/// Replaces an operand with a value built at `insertionPointFor`.
void rebuildOperand(llvm::Use& Operand, llvm::function_ref<llvm::Value*(Builder&)> Build);

/// Loads a value that does not change while the kernel runs.
llvm::LoadInst* loadInvariant(Builder& B, llvm::Type* Type, llvm::Value* Base, uint64_t Offset);

/// Returns from the current function with a value that its caller will ignore.
void createEarlyReturn(Builder& B);

/// Drops what `F` and its calls promise about returning and about the result, which an early return breaks.
void allowEarlyReturn(llvm::Function& F);

/// The blocks among `Targets` at whose start `Value` is live.
llvm::SmallVector<llvm::BasicBlock*> liveInto(llvm::Instruction& Value,
                                              const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& Targets);

/// The name of a mangled symbol in the source, without parameters.
std::string sourceName(llvm::StringRef Symbol);

/// Describes a way to fail. The strings may be null; they count only if they are constants once optimised.
llvm::CallInst* createSite(Builder& B, format::failure_kind Kind, llvm::Value* Type, llvm::Value* Message);

/// Stops the item. It ends the block.
void createFailure(Builder& B, format::failure_kind Kind, llvm::Value* Type = nullptr, llvm::Value* Message = nullptr);

/// Stops the item just before `At`, and erases the rest of that block.
void failAt(llvm::Instruction& At, format::failure_kind Kind, llvm::Value* Type = nullptr,
            llvm::Value* Message = nullptr, const llvm::DebugLoc& Location = {});

/// Stops the item before `At` if the condition holds.
void failIf(llvm::Value* Condition, llvm::Instruction& At, format::failure_kind Kind);

llvm::Constant* createString(llvm::Module& M, llvm::StringRef Text);

/// Declares a variable that each item has its own copy of.
llvm::GlobalVariable* itemVariable(llvm::Module& M, llvm::StringRef Name, llvm::Type* Type);

/// The bytes in memory of a constant that refers to no global. Undefined ones are 0.
std::string bytesOf(llvm::Constant& Value, const llvm::DataLayout& Layout);

/// Takes the types of virtual calls out of host code. A sanitizer's own tests lead to branches, and stay.
void removeTypeTests(llvm::Module& M);

std::string toBitcode(const llvm::Module& M);

} // namespace reach
