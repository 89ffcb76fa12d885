// reach-compiler: the subcommands of `reach` that need LLVM.
#include "commands.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/WithColor.h>

#include <vector>

using namespace reach::tool;

bool reach::tool::take_option(arguments& rest, llvm::StringRef name, std::string& value) {
  const bool is_apart = rest.front() == name && rest.size() > 1;
  if (!is_apart && !rest.front().starts_with((name + "=").str()))
    return false;
  value = is_apart ? rest[1] : rest.front().drop_front(name.size() + 1);
  rest = rest.drop_front(is_apart ? 2 : 1);
  return true;
}

int main(int count, const char** words) {
  const llvm::InitLLVM llvm_state(count, words);
  const std::vector<llvm::StringRef> given(words + 1, words + count);
  auto* run = llvm::StringSwitch<llvm::Error (*)(arguments)>(given.empty() ? "" : given.front())
                  .Case("translate", translate)
                  .Case("inspect", inspect)
                  .Default(nullptr);
  if (llvm::Error problem = run != nullptr ? run(arguments(given).drop_front())
                                           : llvm::createStringError("run this program through 'reach'")) {
    llvm::WithColor::error(llvm::errs(), "reach") << llvm::toString(std::move(problem)) << '\n';
    return 1;
  }
  return 0;
}
