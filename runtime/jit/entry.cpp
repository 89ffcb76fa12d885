// libreach-jit's entry points; each is a format::jit_entry.
#include "format/archive.hpp"
#include "jit/prelude.hpp"
#include "module/Build.h"
#include "modules/dependencies.hpp"

#include <llvm/Support/Path.h>

#include <link.h>

#include <optional>

#define REACH_EXPORT extern "C" [[gnu::visibility("default")]]

namespace reach::jit {
namespace {

using reply_function = void(void*, const char*, std::size_t);

/// The compiler's version is that of these libraries.
const std::vector<format::dependency>& toolchain() {
  static const auto& libraries = *new std::vector<format::dependency>([] {
    std::vector<format::dependency> found;
    const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
      const llvm::StringRef name = llvm::sys::path::filename(library->dlpi_name);
      if (name.starts_with("libreach-") || name.starts_with("libLLVM.so.22") || name.starts_with("libclang-cpp.so.22"))
        static_cast<std::vector<format::dependency>*>(list)->push_back(core::on_identity(library->dlpi_name));
      return 0;
    };
    dl_iterate_phdr(visit, &found);
    return found;
  }());
  return libraries;
}

template <class Job, class Build>
void serve(std::string_view request, reply_function* reply, void* context, const Build& build) {
  format::jit_result result{.dependencies = toolchain()};
  llvm::raw_string_ostream log(result.log);
  if (Job job; !format::from_bytes(request, job))
    log << "libreach and libreach-jit are of different releases";
  else if (const std::optional<format::module> built = build(job, result, log))
    result.module = format::encode(*built);
  const std::string bytes = format::to_bytes(result);
  reply(context, bytes.data(), bytes.size());
}

/// Such a flag can bring in code that the JIT does not see being read.
bool names_a_library(llvm::StringRef flag) {
  return flag.starts_with("-l") || flag.starts_with("-Wl,") || flag.ends_with(".a") || flag.ends_with(".o") ||
         flag.starts_with("@");
}

} // namespace

REACH_EXPORT void reach_jit_sources(const char* request, std::size_t size, reply_function* reply, void* context) {
  serve<format::source_job>(
      {request, size}, reply, context,
      [](const format::source_job& job, format::jit_result& result, llvm::raw_ostream& log) {
        const auto files = llvm::makeIntrusiveRefCnt<watched_files>();
        auto built =
            buildModule(job, [&](const format::source_file& source) { return prepare(job, source, files); }, log);
        llvm::append_range(result.dependencies, files->dependencies());
        result.is_cacheable = llvm::none_of(job.flags, names_a_library);
        return built;
      });
}

REACH_EXPORT void reach_jit_kernel(const char* request, std::size_t size, reply_function* reply, void* context) {
  serve<format::kernel_job>({request, size}, reply, context,
                            [](const format::kernel_job& job, format::jit_result& result, llvm::raw_ostream& log) {
                              if (!job.program.empty())
                                result.dependencies.push_back(core::on_identity(job.program));
                              return buildModule(job, log);
                            });
}

REACH_EXPORT bool reach_jit_precompile() { return precompile_prelude(llvm::errs()); }

} // namespace reach::jit
