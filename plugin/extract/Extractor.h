#pragma once

#include "extract/Dispatch.h"
#include "format/kernel.hpp"

namespace reach {

/// A kernel of the program.
struct KernelSource {
  /// `void(ptr arguments)`: unpacks a writable copy of the arguments, and calls the kernel as the host's ABI requires.
  llvm::Function* Thunk = nullptr;
  format::signature Signature;
  llvm::Function* Kernel = nullptr; ///< The host's copy of it, if that is known.
  bool IsFunction = false;          ///< It is the body of a reach::function, to be inlined into other kernels.
};

/// A name for an entry point that every driver accepts, and that a user can recognise in a profiler.
std::string entrySymbol(llvm::StringRef SourceName, llvm::StringRef HostSymbol);

/// Fills a device module with what its functions reach, free of everything that is only about the host.
class Extractor {
public:
  Extractor(Program& Source, llvm::Module& Device) : Device(Device), Clones(Source, Device), Indirect(Clones) {}

  /// Creates the entry point, `void(ptr header, ptr arguments)`, which is the module's only external definition.
  llvm::Function& addKernel(const KernelSource& Kernel);

  /// Imports what passes have called since, from the device library.
  void importCallees();

  Importer& importer() { return Clones; }

private:
  llvm::Module& Device;
  Importer Clones;
  Dispatcher Indirect;
};

/// Does the same for a module that is no longer tied to a program.
void importFromDeviceLibrary(llvm::Module& Device);

} // namespace reach
