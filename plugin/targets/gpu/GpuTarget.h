#pragma once

#include "support/IR.h"
#include "support/Libraries.h"
#include "targets/Target.h"

namespace reach {

struct AddressSpaces {
  unsigned Global = 1;
  unsigned Constant = 1;
  unsigned Local = 3;
  unsigned Private = 0;
};

/// A target whose hardware runs the items. This class has the steps, and a backend supplies its vocabulary.
class GpuTarget : public Target {
public:
  llvm::Error lower(llvm::Module& M, const format::kernel& Kernel, const format::assumptions& Assumed,
                    format::image& Image) final;

protected:
  GpuTarget(format::image_kind Kind, llvm::StringRef Name, llvm::StringRef Triple, llvm::StringRef Cpu,
            llvm::StringRef Features, AddressSpaces Spaces, llvm::StringRef DeviceScope)
      : Target(Kind, Name, Triple, Cpu, Features), Spaces(Spaces), DeviceScope(DeviceScope) {}

  /// Comes first, while the module is still portable IR.
  virtual void prepare(llvm::Module& /*M*/) {}

  /// Whether the driver's own compiler makes lanes of items. It does worse with merged items or narrowed ids.
  [[nodiscard]] virtual bool driverMakesLanes() const { return false; }
  /// Whether it computes with 16-bit floats.
  [[nodiscard]] virtual bool hasHalves() const { return true; }

  /// Creates the function that the driver launches, with an empty first block. It takes `Bytes` bytes, and the result
  /// is a generic pointer to them.
  virtual llvm::Value* createKernel(llvm::Module& M, Builder& B, uint64_t Bytes) = 0;

  virtual llvm::Value* localId(Builder& B, unsigned Dimension) = 0;
  /// The index of the group within one launch of the driver's.
  virtual llvm::Value* groupIndex(Builder& B, unsigned Dimension) = 0;

  /// Whether the item is short of the range's end, which the last group may pass.
  virtual llvm::Value* isInRange(Builder& B, llvm::Value* Header, unsigned Dimension);

  /// Replaces barriers and the sub-group builtins in the kernel. It may use local ids.
  virtual void lowerGroupOperations(llvm::Function& Kernel, llvm::Value* Header) = 0;

  static constexpr llvm::StringLiteral SuppliedLocalMemory = "reach_all_local";
  /// Whether the static local memory must be part of the launch-sized, which is then the variable of that name.
  [[nodiscard]] virtual bool launchSuppliesLocalMemory(uint64_t /*Bytes*/) const { return false; }

  /// Supplies the functions for which isVendorMaths holds.
  virtual llvm::Error linkMaths(llvm::Module& M) = 0;

  /// Optimises, and does whatever else the backend needs.
  virtual void finish(llvm::Module& M);

  /// Renames the maths functions, and links what they need from a vendor's library.
  llvm::Error linkVendorMaths(llvm::Module& M, Library Vendor, llvm::StringRef Remedy,
                              llvm::function_ref<std::string(llvm::StringRef Name, bool IsFloat)> Rename);

  /// For hardware that forms sub-groups from consecutive items.
  static void lowerSubgroupLayout(llvm::Module& M, llvm::Value* Header, unsigned Size);

private:
  void guardRange(Builder& B, llvm::Value* Header, uint8_t Dimensions);
  llvm::Value* wrapEntry(llvm::Module& M, const format::kernel& Kernel);
  void lowerIds(llvm::Module& M, llvm::Value* Header, bool IsOneLaunch);
  void assignAddressSpaces(llvm::Module& M);

  AddressSpaces Spaces;
  std::string DeviceScope;
};

} // namespace reach
