#include "modules/jit.hpp"

#include "core/error.hpp"
#include "core/os.hpp"
#include "core/trace.hpp"
#include "format/archive.hpp"
#include "modules/cache.hpp"
#include "modules/dependencies.hpp"

#include <shared_mutex>

#include <cstring>
#include <optional>
#include <tuple>

namespace reach::core {
namespace {

/// It is beside libreach.
const std::string& library_path() {
  static const auto& path = *new std::string([] {
    const std::string own = os::file_of(reinterpret_cast<const void*>(&library_path)).path;
    return own.substr(0, own.find_last_of('/') + 1) + REACH_JIT_LIBRARY;
  }());
  return path;
}

/// Held shared while compiling. A fork waits for it, since the child would inherit LLVM's locks as they were.
std::shared_mutex& compiling() {
  static std::shared_mutex* const only = [] {
    os::on_fork([] { compiling().lock(); }, [] { compiling().unlock(); }, [] { new (&compiling()) std::shared_mutex; });
    return new std::shared_mutex;
  }();
  return *only;
}

format::jit_result call_library(const char* entry_name, const std::string& job, std::string_view without_jit) {
  const std::shared_lock no_forks(compiling());
  format::jit_entry* entry = nullptr;
  try {
    // An OpenCL driver may have exported another Clang, whose symbols have no versions. Binding past the process has
    // risks of its own, such as missing a replaced malloc, so it is done only then.
    using enum os::shared_library::binding;
    const bool has_other_clang = os::find_exported("_ZN5clang17DiagnosticsEngineD1Ev") != nullptr;
    const os::shared_library library({library_path().c_str()}, has_other_clang ? own_first : process_first);
    library.bind(entry, entry_name);
  } catch (const error& problem) {
    fail("compiling at run time needs libreach-jit (", problem.what(),
         "); install Reach's development package and LLVM 22", without_jit);
  }
  format::jit_result result;
  const auto reply = [](void* to, const char* bytes, std::size_t size) {
    std::ignore = format::from_bytes({bytes, size}, *static_cast<format::jit_result*>(to));
  };
  entry(job.data(), job.size(), reply, &result);
  if (result.module.empty())
    throw error(result.log.substr(0, result.log.find_last_not_of('\n') + 1), REACH_COMPILE_ERROR);
  return result;
}

format::jit_result compile(const char* entry_name, const std::string& job, const std::string& subject,
                           std::string_view without_jit) {
  std::string identity = concat(entry_name, "\n", library_path(), "\n");
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    identity += os::environment(variable) + '\n';
  const std::string key = digest(identity + job);
  {
    trace::activity lookup("cache", "miss " + subject);
    if (std::optional<format::jit_result> cached = cache::find(key)) {
      lookup.rename("hit " + subject);
      return std::move(*cached);
    }
  }
  const trace::activity timed("jit", subject);
  format::jit_result result = call_library(entry_name, job, without_jit);
  if (result.is_cacheable)
    cache::store(key, result);
  return result;
}

} // namespace

format::jit_result compile(const format::source_job& job) {
  return compile("reach_jit_sources", format::to_bytes(job), job.sources.back().path,
                 ", or load a module that 'reach compile' wrote");
}

format::jit_result compile(const format::kernel_job& job, std::string_view without_jit) {
  return compile("reach_jit_kernel", format::to_bytes(job), job.kernel.signature.name + " for " + job.target,
                 without_jit);
}

bool is_jit_installed() {
  static const bool is_there = os::status(library_path()).has_value();
  return is_there;
}

} // namespace reach::core
