#pragma once

#include "format/jit.hpp"
#include "support/Problem.h"

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace llvm {
class MachineModuleInfo;
} // namespace llvm

namespace reach {

/// One architecture. Everything that differs between targets is behind this class.
class Target {
public:
  enum class Form : uint8_t { Binary, Text };

  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target();

  [[nodiscard]] format::image_kind kind() const { return Kind; }
  /// As the runtime knows it, such as "sm_70".
  [[nodiscard]] const std::string& name() const { return Name; }

  /// It is made on first use, since most files have no kernel.
  llvm::TargetMachine& machine();

  /// Turns a kernel's portable IR into optimised IR for the backend.
  virtual llvm::Error lower(llvm::Module& M, const format::kernel& Kernel, const format::assumptions& Assumed,
                            format::image& Image) = 0;

  /// Compiles one or more lowered kernels.
  virtual llvm::Expected<std::string> emit(llvm::Module& M, Form As) = 0;

  /// Why the kernels lowered since the last call were not optimised further.
  std::vector<Message> takeRemarks() { return std::exchange(Remarks, {}); }

protected:
  std::vector<Message> Remarks;
  Target(format::image_kind Kind, llvm::StringRef Name, llvm::StringRef Triple, llvm::StringRef Cpu,
         llvm::StringRef Features);

  /// Runs LLVM's backend. Its diagnostics become the error.
  llvm::Expected<std::string> runBackend(llvm::Module& M, Form As,
                                         llvm::function_ref<void(llvm::MachineModuleInfo&)> Prepare = {});
  void discardMachine() { Machine.reset(); }
  [[nodiscard]] virtual llvm::CodeGenOptLevel backendLevel() const { return llvm::CodeGenOptLevel::Default; }

private:
  format::image_kind Kind;
  std::string Name;
  llvm::Triple Triple;
  std::string Cpu;
  std::string Features;
  std::unique_ptr<llvm::TargetMachine> Machine;
};

using TargetList = std::vector<std::unique_ptr<Target>>;

/// The targets that one name stands for, such as "host" or "gfx942".
llvm::Expected<TargetList> findTargets(llvm::StringRef Name);

/// The targets of a --reach-targets list. One that names only architectures adds them to host, ptx and spirv.
llvm::Expected<TargetList> parseTargets(llvm::StringRef List);

// Each backend's. Null if the name is not one of its architectures.
std::unique_ptr<Target> createHostTarget(llvm::StringRef Name);
std::unique_ptr<Target> createNvptxTarget(llvm::StringRef Name);
std::unique_ptr<Target> createAmdgcnTarget(llvm::StringRef Name);
std::unique_ptr<Target> createSpirvTarget(llvm::StringRef Name);

/// Whether LLVM's backend for a triple knows a CPU.
bool isKnownCpu(llvm::StringRef Triple, llvm::StringRef Cpu);

} // namespace reach
