#include "commands.hpp"

#include <reach/reach.h>

#include <llvm/Support/FormatVariadic.h>

llvm::Error reach::tool::devices(arguments given) {
  if (!given.empty())
    return llvm::createStringError("'reach devices' takes no arguments");
  reach_device* preferred = nullptr;
  const std::string problem = reach_device_find(nullptr, &preferred) == REACH_OK ? "" : reach_last_error();
  for (std::size_t index = 0; const reach_device* each = reach_device_at(index); ++index) {
    const reach_device_info& info = *reach_device_describe(each);
    llvm::outs() << llvm::formatv("{0,-9} {1} ({2}, {3} compute unit{4}, {5} MiB){6}\n", info.id, info.name, info.target, info.compute_units,
                                  info.compute_units == 1 ? "" : "s", info.memory_bytes >> 20U, each == preferred ? " [default]" : "");
  }
  for (std::size_t index = 0; const reach_unavailable* each = reach_unavailable_at(index); ++index)
    llvm::outs() << llvm::formatv("{0,-9} unavailable: {1}\n", each->name, each->reason);
  return problem.empty() ? llvm::Error::success() : llvm::createStringError(problem);
}
