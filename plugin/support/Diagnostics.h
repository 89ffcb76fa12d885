#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LLVMContext.h>

namespace reach {

/// While it lives it keeps a context's errors, at which LLVM would otherwise end the process, and drops its warnings.
class DiagnosticCollector {
public:
  explicit DiagnosticCollector(llvm::LLVMContext& Context);
  DiagnosticCollector(const DiagnosticCollector&) = delete;
  DiagnosticCollector& operator=(const DiagnosticCollector&) = delete;
  ~DiagnosticCollector() { Context.setDiagnosticHandler(std::move(Previous)); }

  [[nodiscard]] llvm::StringRef text() const { return llvm::StringRef(Errors).trim(); }

private:
  llvm::LLVMContext& Context;
  std::unique_ptr<llvm::DiagnosticHandler> Previous;
  std::string Errors;
};

} // namespace reach
