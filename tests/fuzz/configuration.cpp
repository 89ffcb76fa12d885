#include "config/build_options.hpp"
#include "config/device_settings.hpp"
#include "core/error.hpp"

#include <algorithm>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    reach::core::read_device_settings({data, size}, [] { return "host"; });
  } catch (const reach::core::error&) { // NOLINT(bugprone-empty-catch): a clear refusal is right.
  }
  try {
    reach::format::source_job job;
    reach::core::build_options({data, size}).apply("host", job);
    for (const std::string& line : job.definitions) {
      if (std::ranges::count(line, '\n') != 1)
        std::abort();
    }
  } catch (const reach::core::error&) { // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
