// run-pass PASS FILE: applies one of Reach's passes to a file of IR, and prints the result.
#include "legalize/Legalize.h"
#include "support/IR.h"
#include "targets/gpu/Lowering.h"
#include "targets/host/ItemLoops.h"
#include "targets/spirv/CommonBarrier.h"

#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <functional>
#include <map>

namespace {

using namespace reach;
using pass = std::function<void(llvm::Module&)>;

pass on_each_function(const std::function<void(llvm::Function&)>& run) {
  return [run](llvm::Module& code) {
    for (llvm::Function* each : definitions(code))
      run(*each);
  };
}

const std::map<std::string, pass> passes = {
    {"x86", on_each_function(lowerX86)},
    {"maths", on_each_function(lowerMaths)},
    {"variadics", lowerVariadics},
    {"recursion", lowerRecursion},
    {"failures", lowerFailures},
    {"item-variables", lowerItemVariables},
    {"expand", expandOperations},
    {"flatten", [](llvm::Module& code) { flatten(code, 0, true); }},
    {"layout", freezeLayout},
    {"atomics", [](llvm::Module& code) { scopeAtomics(code, "device"); }},
    {"common-barrier", on_each_function(spirv::keepReturnedItemsAtBarriers)},
    {"item-loops", on_each_function([](llvm::Function& entry) { createItemLoops(entry); })},
};

} // namespace

int main(int count, char** words) {
  if (count != 3 || !passes.contains(words[1])) {
    llvm::errs() << "usage: run-pass PASS FILE\npasses:";
    for (const auto& each : passes)
      llvm::errs() << ' ' << each.first;
    llvm::errs() << '\n';
    return 1;
  }
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> code = llvm::parseIRFile(words[2], problem, context);
  if (!code) {
    problem.print(words[0], llvm::errs());
    return 1;
  }
  passes.at(words[1])(*code);
  llvm::outs() << *code;
  return llvm::verifyModule(*code, &llvm::errs()) ? 1 : 0;
}
