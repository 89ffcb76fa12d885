#include "format/module.hpp"

#include "format/archive.hpp"
#include "format/envelope.hpp"

namespace reach::format {

std::string to_string(const host_function& source) { return source.result.type + ' ' + to_string(source.signature); }

std::string encode(const module& source) { return seal(content::module, to_bytes(source)); }

std::string decode(std::string_view bytes, module& result) {
  const opened envelope = open(content::module, bytes);
  if (!envelope.error.empty())
    return envelope.error;
  if (envelope.size != bytes.size() || !from_bytes(envelope.payload, result))
    return "it is damaged (it cannot be parsed)";
  for (const kernel& each : result.kernels) {
    if (std::string problem = check(each); !problem.empty())
      return problem;
  }
  for (const host_function& each : result.host_functions) {
    signature with_result = each.signature;
    with_result.parameters.push_back(each.result);
    if (std::string problem = check(with_result); !problem.empty())
      return problem;
  }
  return {};
}

} // namespace reach::format
