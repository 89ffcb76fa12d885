#include "format/envelope.hpp"
#include "format/module.hpp"

#include <cstdlib>
#include <cstring>

// The input is tried as a file, and as a payload under a correct checksum, which chance would never find.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace reach::format;
  for (const std::string& bytes : {std::string(data, size), seal(content::module, {data, size})}) {
    reach::format::module contents;
    if (!decode(bytes, contents).empty())
      continue;
    reach::format::module again;
    if (!decode(encode(contents), again).empty() || encode(again) != encode(contents))
      std::abort();
  }
  return 0;
}
