// How the tools in `bin` find and start the programs that do their work.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

namespace reach::tool {

inline std::filesystem::path support_folder() {
  std::error_code problem;
  return std::filesystem::read_symlink("/proc/self/exe", problem).parent_path().parent_path() / "lib/reach";
}

/// Returns only if it cannot, with the reason.
inline std::string replace_process(std::vector<std::string>& command) {
  std::vector<char*> pointers(command.size() + 1);
  std::ranges::transform(command, pointers.begin(), [](std::string& each) { return each.data(); });
  execv(pointers.front(), pointers.data());
  return "cannot run " + command.front() + ": " + std::strerror(errno);
}

} // namespace reach::tool
