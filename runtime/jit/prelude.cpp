#include "jit/prelude.hpp"

#include "format/archive.hpp"
#include "modules/dependencies.hpp"
#include "support/Installation.h"

#include <mutex>
#include <optional>

namespace reach::jit {
namespace {

constexpr const char* prelude_path = "/reach/include/prelude.hpp";
constexpr const char* prelude_text = "#include <reach/reach.hpp>\n";

std::string precompiled_path() { return installedPath("lib/reach/prelude.pch"); }
std::string inputs_path() { return installedPath("lib/reach/prelude.inputs"); }

std::vector<std::string> arguments_for(bool is_c) {
  return {is_c ? "-std=gnu23" : "-std=c++20", "-I" + header_folder.str(), "--system-header-prefix=reach/"};
}

/// The headers that it was made from; nothing if any has changed.
std::optional<std::vector<format::dependency>> precompiled_inputs() {
  static std::mutex mutex;
  static auto& inputs = *new std::vector<format::dependency>;
  const std::scoped_lock lock(mutex);
  if (inputs.empty()) {
    if (!format::from_bytes(os::read_file(inputs_path()).value_or(""), inputs) || !os::status(precompiled_path()))
      inputs.clear();
    for (format::dependency& each : inputs)
      each.path = real_path_of(each.path);
  }
  return !inputs.empty() && core::revalidate(inputs) != core::freshness::outdated ? std::optional(inputs)
                                                                                  : std::nullopt;
}

/// Such a macro configures the standard library or Reach, so it must come before them.
bool configures_headers(llvm::StringRef definition) {
  definition.consume_front("#define ");
  return definition.starts_with("_") || definition.starts_with("NDEBUG ");
}

bool leaves_prelude_alone(llvm::StringRef flag) {
  return flag.starts_with("-I") || flag.starts_with("-W") || flag == "-w" || flag == "-O2" || flag == "-O3";
}

} // namespace

FrontendJob prepare(const format::source_job& job, const format::source_file& source,
                    const llvm::IntrusiveRefCntPtr<watched_files>& files) {
  const bool is_c = source.path.ends_with(".c");
  std::vector<std::string> arguments = arguments_for(is_c);
  // Each has a file of its own, so that nothing in its text can reach past it.
  const auto define = [&](bool is_early) {
    for (const auto& [index, line] : llvm::enumerate(job.definitions)) {
      const std::string path = (header_folder + "/definition-" + llvm::Twine(index)).str();
      if (configures_headers(line) == is_early) {
        files->add(path, line);
        arguments.insert(arguments.end(), {"-include", path});
      }
    }
  };

  define(true);
  if (!is_c) {
    files->add(prelude_path, prelude_text);
    const auto inputs =
        llvm::all_of(job.flags, leaves_prelude_alone) && llvm::none_of(job.definitions, configures_headers)
            ? precompiled_inputs()
            : std::nullopt;
    if (inputs) {
      files->watch_identity(precompiled_path(), *inputs);
      arguments.insert(arguments.end(), {"-include-pch", precompiled_path(), "-Xclang", "-fno-validate-pch"});
    } else {
      arguments.insert(arguments.end(), {"-include", prelude_path});
    }
  }
  define(false);

  const std::string path = (source.path.starts_with('-') || source.path.starts_with('@') ? "./" : "") + source.path;
  files->add(path, source.text);
  llvm::append_range(arguments, job.flags);
  arguments.insert(arguments.end(), {"-x", is_c ? "c" : "c++", path});
  return {arguments, files};
}

bool precompile_prelude(llvm::raw_ostream& log) {
  const auto files = llvm::makeIntrusiveRefCnt<watched_files>();
  files->add(prelude_path, prelude_text);
  std::vector<std::string> arguments = arguments_for(false);
  arguments.insert(arguments.end(), {"-x", "c++-header", prelude_path});
  if (!precompile({arguments, files}, precompiled_path(), log))
    return false;
  std::vector<format::dependency> inputs = files->dependencies();
  std::erase_if(inputs, [](const format::dependency& each) { return each.digest.empty(); });
  const std::string installed = real_path_of(header_folder);
  for (format::dependency& each : inputs) {
    if (each.path.starts_with(installed))
      each.path.replace(0, installed.size(), header_folder);
  }
  return os::replace_file(inputs_path(), format::to_bytes(inputs), os::access::usual);
}

} // namespace reach::jit
