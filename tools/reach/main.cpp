#include "commands.hpp"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/WithColor.h>

namespace reach::tool {

bool take_option(arguments& rest, llvm::StringRef name, std::string& value) {
  const bool is_apart = rest.front() == name && rest.size() > 1;
  if (!is_apart && !rest.front().starts_with((name + "=").str()))
    return false;
  value = is_apart ? rest[1] : rest.front().drop_front(name.size() + 1);
  rest = rest.drop_front(is_apart ? 2 : 1);
  return true;
}

namespace {

struct command {
  llvm::StringLiteral name;
  llvm::StringLiteral help;
  llvm::Error (*run)(arguments);
};

constexpr command commands[] = {
    {"devices", "\n    Lists the devices, and says why any driver is unavailable.\n", devices},
    {"translate",
     " SOURCE [--target NAME] [-o FILE] [-S] [--stage STAGE] [--kernel NAME] [-v] [clang++ options]\n"
     "    Compiles a file's kernels for one target: host, ptx (the default), spirv, or an architecture such as\n"
     "    sm_90 or gfx942. -S writes text, and -v times each step. --stage writes the IR after one of extracted,\n"
     "    legalised, optimised, portable and lowered. With no -o, text goes to standard output.\n",
     translate},
    {"inspect", " FILE\n    Lists the kernels and images in a program, library or object file.\n", inspect},
};

llvm::Error run(arguments given) {
  if (given.size() == 1 && given.front() == "--version") {
    llvm::outs() << "Reach " REACH_VERSION "\n";
    return llvm::Error::success();
  }
  if (given.empty() || given.front() == "help" || llvm::is_contained(given, "--help") || llvm::is_contained(given, "-h")) {
    for (const command& each : commands)
      llvm::outs() << "reach " << each.name << each.help;
    return llvm::Error::success();
  }
  for (const command& each : commands) {
    if (each.name == given.front())
      return each.run(given.drop_front());
  }
  return llvm::createStringError("unknown command '" + given.front() + "'; 'reach --help' lists them");
}

} // namespace
} // namespace reach::tool

int main(int count, const char** words) {
  const llvm::InitLLVM llvm_state(count, words);
  const std::vector<llvm::StringRef> given(words + 1, words + count);
  if (llvm::Error problem = reach::tool::run(given)) {
    llvm::WithColor::error(llvm::errs(), "reach") << llvm::toString(std::move(problem)) << '\n';
    return 1;
  }
  return 0;
}
