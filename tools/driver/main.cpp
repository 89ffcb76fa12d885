// reach++: clang++ with the plugin, the headers, the runtime and the device link step. It links no LLVM, to start fast.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/installation.hpp"

namespace {

using arguments = std::vector<std::string>;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// Whether the command compiles one source file and links it with nothing else of the user's. Its kernels can then be
/// finished at once. When in doubt the answer is no, which is only slower.
bool is_whole_program(const arguments& given) {
  unsigned sources = 0;
  for (auto each = given.begin(); each != given.end(); ++each) {
    const std::string_view text = *each;
    if (is_one_of(text, {"-o", "-I", "-D", "-U", "-isystem", "-include", "-MF", "-MT"}) && each + 1 != given.end())
      ++each;
    else if (is_one_of(std::filesystem::path(text).extension().native(), {".cpp", ".cc", ".cxx", ".C"}) &&
             !text.starts_with('-'))
      ++sources;
    else if (!text.starts_with('-') || is_one_of(text, {"-", "-c", "-S", "-r", "-Xlinker", "-fsyntax-only"}) ||
             text.starts_with("-Wl,") || (text.starts_with("-l") && !is_one_of(text, {"-lm", "-ldl", "-lpthread"})))
      return false;
  }
  return sources == 1;
}

/// Clang rejects a C++ standard for C.
bool is_cxx(const arguments& given) {
  const auto is_c = [](std::string_view first, std::string_view second) { return first == "-x" && second == "c"; };
  return std::ranges::adjacent_find(given, is_c) == given.end() && std::ranges::find(given, "-xc") == given.end();
}

} // namespace

int main(int count, char** words) {
  const auto support = reach::tool::support_folder();
  arguments given;
  arguments added;
  std::string linker;
  for (const std::string_view word : std::span(words + 1, words + count)) {
    const std::string value(word.substr(word.find('=') + 1));
    if (word.starts_with("--reach-targets="))
      added.push_back("-fplugin-arg-reach-targets=" + value);
    else
      given.emplace_back(word);
    if (word.starts_with("-fuse-ld=") || word.starts_with("--ld-path="))
      linker = word.starts_with("-fuse-ld=") && !value.starts_with('/') && value != "ld" ? "ld." + value : value;
  }
  if (is_cxx(given))
    added.emplace_back("-std=c++20");

  arguments last;
  if (is_whole_program(given)) {
    added.emplace_back("-fplugin-arg-reach-whole-program");
    added.emplace_back("-fuse-ld=lld");
  } else {
    last = {"--start-no-unused-arguments", "--ld-path=" + (support / "reach-ld").string(), "--end-no-unused-arguments"};
    if (!linker.empty())
      last.insert(last.end() - 1, {"-Xlinker", "--reach-linker=" + linker});
  }

  arguments all{REACH_CLANG, "--config=" + (support / "reach.cfg").string(), "--start-no-unused-arguments"};
  added.emplace_back("--end-no-unused-arguments");
  for (const arguments* part : {&added, &given, &last})
    all.insert(all.end(), part->begin(), part->end());
  std::fprintf(stderr, "reach++: error: %s; Reach needs clang 22\n", reach::tool::replace_process(all).c_str());
  return 1;
}
