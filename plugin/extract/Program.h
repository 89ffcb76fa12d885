#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <optional>

namespace reach {

/// A place in a vtable that objects point to.
struct AddressPoint {
  llvm::GlobalVariable* Vtable = nullptr;
  uint64_t Offset = 0;
  uint64_t Begin = 0; ///< The slots from Begin to End belong to it.
  uint64_t End = 0;

  /// The slot at a distance in bytes, or null if it has none there.
  [[nodiscard]] llvm::Constant* slot(int64_t Distance) const;
};

/// Everything that a kernel could reach: the user's modules and the device library, all in one context.
class Program {
public:
  Program(llvm::LLVMContext& Context, llvm::ArrayRef<llvm::Module*> UserModules);

  /// The definition that `Global` stands for on the device, or its declaration if there is none.
  llvm::GlobalValue& resolve(llvm::GlobalValue& Global);

  /// The device library's definition of a name, if any.
  llvm::GlobalValue* findInLibrary(llvm::StringRef Name);

  /// The host symbol that has the address of `Global`; empty if only the device library knows it.
  [[nodiscard]] llvm::StringRef hostSymbol(const llvm::GlobalValue& Global) const;

  /// The functions that a pointer could point to, other than through a vtable.
  llvm::ArrayRef<llvm::Function*> addressTakenFunctions();

  llvm::ArrayRef<AddressPoint> addressPoints();

  /// A slot that Clang's type metadata says may be reached through a pointer of some type.
  struct TypedSlot {
    AddressPoint Point;
    int64_t Distance;
  };
  llvm::ArrayRef<TypedSlot> slotsOfType(llvm::Metadata* Type);

private:
  /// Most kernels never need it.
  llvm::Module& library();
  void indexVtables();

  llvm::LLVMContext& Context;

  llvm::SmallVector<llvm::Module*> UserModules;
  std::unique_ptr<llvm::Module> DeviceLibrary;
  llvm::StringMap<llvm::GlobalValue*> UserSymbols;
  std::optional<llvm::SmallVector<llvm::Function*>> AddressTaken;
  bool HasIndexedVtables = false;
  llvm::SmallVector<AddressPoint> AddressPoints;
  llvm::DenseMap<llvm::Metadata*, llvm::SmallVector<TypedSlot>> SlotsByType;
};

bool isVtable(const llvm::GlobalValue& Global);

/// Whether the program could call `F` through a pointer that it took, other than from a vtable.
bool isAddressTaken(const llvm::GlobalValue& F);

} // namespace reach
