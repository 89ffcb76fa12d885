#pragma once

#include "extract/LineTables.h"
#include "extract/Program.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

#include <deque>

namespace reach {

/// Clones what device code reaches from a program into a device module.
///
/// A function's body is cloned only where it is called. Its address, and those in vtables, become opaque declarations
/// that later get the host's values. Constants are cloned; other variables become declarations to be snapshotted.
class Importer final : private llvm::ValueMaterializer {
public:
  Importer(Program& Source, llvm::Module& Device) : Source(Source), Device(Device), Lines(Device) {}

  Program& program() { return Source; }

  /// The device's function for one of the program's. Its body comes with a later `cloneNext`.
  llvm::Function& callee(llvm::Function& F);

  /// The device's value for the address of a function, or of a place in a vtable.
  llvm::Constant* address(llvm::GlobalValue& Global, uint64_t Offset = 0);

  /// The device's value for any constant of the program.
  llvm::Constant* constant(llvm::Constant& Value);

  /// What a cloned variable or an `address` came from, if anything.
  [[nodiscard]] llvm::GlobalValue* sourceOf(const llvm::Value* Clone) const { return Sources.lookup(Clone); }

  /// Whether device code itself names this function or vtable, rather than being handed its address.
  [[nodiscard]] bool isNamedOnDevice(const llvm::GlobalValue* Global) const { return NamedOnDevice.contains(Global); }

  /// Clones the body of a function that is called but has none yet, including those that passes have declared by a name
  /// from the device library. Null once there is none.
  llvm::Function* cloneNext();

private:
  llvm::Value* materialize(llvm::Value* V) override;
  llvm::Constant* variable(llvm::GlobalVariable& Global);
  llvm::Constant* typeInfoByName(llvm::GlobalVariable& Declaration);
  void cloneBody(llvm::Function& From, llvm::Function& To);
  void finishInitializers();

  Program& Source;
  llvm::Module& Device;
  LineTables Lines;
  llvm::ValueToValueMapTy Values;
  llvm::DenseMap<llvm::GlobalValue*, llvm::WeakVH> Clones;
  llvm::DenseMap<std::pair<llvm::GlobalValue*, uint64_t>, llvm::WeakVH> Addresses;
  llvm::ValueMap<const llvm::Value*, llvm::GlobalValue*> Sources;
  llvm::SmallPtrSet<const llvm::GlobalValue*, 8> NamedOnDevice;
  std::deque<std::pair<llvm::Function*, llvm::Function*>> PendingBodies;
  llvm::SmallVector<std::pair<llvm::GlobalVariable*, llvm::GlobalVariable*>> PendingInitializers;
};

/// A value that no host address equals, and that is the same for one name in every kernel.
llvm::Constant* syntheticAddress(llvm::LLVMContext& Context, llvm::StringRef Name, uint64_t Offset = 0);

} // namespace reach
