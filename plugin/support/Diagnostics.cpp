#include "support/Diagnostics.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

using namespace llvm;

namespace reach {
namespace {

struct Handler final : DiagnosticHandler {
  std::string& Errors;

  explicit Handler(std::string& Errors) : Errors(Errors) {}
  bool handleDiagnostics(const DiagnosticInfo& Diagnostic) override {
    raw_string_ostream Out(Errors);
    DiagnosticPrinterRawOStream Printer(Out);
    if (Diagnostic.getSeverity() == DS_Error)
      Diagnostic.print(Printer);
    return true;
  }
};

} // namespace

DiagnosticCollector::DiagnosticCollector(LLVMContext& Context)
    : Context(Context), Previous(Context.getDiagnosticHandler()) {
  Context.setDiagnosticHandler(std::make_unique<Handler>(Errors));
}

} // namespace reach
