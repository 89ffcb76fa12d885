#include "core/error.hpp"

namespace reach::core {
namespace {

std::string describe(const format::failure_site& site) {
  switch (site.kind) {
  case format::failure_kind::exception:
    return "uncaught exception" + (site.exception_type.empty() ? "" : " of type " + site.exception_type);
  case format::failure_kind::assertion:
    return "assertion failed";
  case format::failure_kind::abort:
    return "aborted";
  case format::failure_kind::heap_exhausted:
    return "the device heap is exhausted (REACH_HEAP_MIB sets its size)";
  case format::failure_kind::stack_overflow:
    return "recursion too deep, or too large an array on the stack";
  case format::failure_kind::unknown_callee:
    return "call of a function, or use of a class, that has no device code";
  case format::failure_kind::global_write:
    return "write to a global variable";
  case format::failure_kind::invalid_free:
    return "free or delete of memory that is not a live block of the device heap";
  case format::failure_kind::output_full:
    return "too much was printed since the last wait";
  }
  return {};
}

std::string describe(const item_failure& failure) {
  const format::failure_site& site = failure.site;
  const auto [x, y, z] = failure.item;
  return concat(site.file.empty() ? "" : concat(site.file, ":", site.line, ": "), describe(site),
                site.message.empty() ? "" : ": " + site.message, " [item ",
                y == 0 && z == 0 ? concat(x) : concat("(", x, ", ", y, ", ", z, ")"),
                failure.kernel.empty() ? "" : " of kernel " + failure.kernel, "]");
}

} // namespace

kernel_error::kernel_error(item_failure details)
    : error(describe(details), REACH_KERNEL_ERROR), details_(std::move(details)) {}

} // namespace reach::core
