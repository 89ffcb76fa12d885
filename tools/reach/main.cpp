// The tool `reach`. It links no LLVM, since an OpenCL driver may bring another version, and so that it works where only
// the runtime is installed. The commands that need LLVM are in a program of their own.
#include "commands.hpp"
#include "common/installation.hpp"

#include <reach/runtime/error.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace reach::tool {
namespace {

struct command {
  std::string_view name;
  const char* help;
  void (*run)(arguments); ///< Null if reach-compiler has it.
};

constexpr command commands[] = {
    {"devices", "\n    Lists the devices, and says why any driver is unavailable.\n", devices},
    {"compile",
     " SOURCE... [-o FILE] [--reach-targets=LIST] [--entry NAME]... [clang++ options]\n"
     "    Writes a module with the kernels and host functions of C++, C, LLVM bitcode and IR files. --entry makes a\n"
     "    kernel of a function that is not marked.\n",
     compile},
    {"cache", " [clear]\n    Shows the cache of code that was compiled at run time, or empties it.\n", cache},
    {"translate",
     " SOURCE [--target NAME] [-o FILE] [-S] [--stage STAGE] [--kernel NAME] [-v] [clang++ options]\n"
     "    Compiles a file's kernels for one target: host, ptx (the default), spirv, or an architecture such as\n"
     "    sm_90 or gfx942. -S writes text, and -v times each step. --stage writes the IR after one of extracted,\n"
     "    legalised, optimised, portable and lowered. With no -o, text goes to standard output.\n",
     nullptr},
    {"inspect",
     " FILE [--extract FOLDER]\n    Lists the kernels and images in a module, program, library or object file, and can "
     "write out the images.\n",
     nullptr},
};

void run(std::vector<std::string> given) {
  const auto has = [&](std::string_view word) { return std::ranges::find(given, word) != given.end(); };
  if (given.size() == 1 && has("--version")) {
    std::puts("Reach " REACH_VERSION);
    return;
  }
  if (given.empty() || given.front() == "help" || has("--help") || has("-h")) {
    for (const command& each : commands)
      std::printf("reach %s%s", std::string(each.name).c_str(), each.help);
    return;
  }
  const auto* found = std::ranges::find(commands, given.front(), &command::name);
  if (found == std::end(commands))
    throw std::runtime_error("unknown command '" + given.front() + "'; 'reach --help' lists them");
  if (found->run != nullptr) {
    found->run(arguments(given).subspan(1));
    return;
  }
  given.insert(given.begin(), support_folder() / "reach-compiler");
  throw std::runtime_error(replace_process(given) + "; it comes with Reach's development package");
}

} // namespace
} // namespace reach::tool

int main(int count, const char** words) {
  try {
    reach::tool::run({words + 1, words + count});
  } catch (const reach::compile_error& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  } catch (const std::exception& problem) {
    std::fflush(stdout);
    std::fprintf(stderr, "reach: error: %s\n", problem.what());
    return 1;
  }
}
