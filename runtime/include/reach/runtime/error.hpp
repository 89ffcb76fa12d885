#pragma once

#include <reach/reach.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace reach {

class error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Code compiled at run time was wrong. `what()` is the compiler's text.
class compile_error : public error {
public:
  using error::error;
};

enum class failure : unsigned char {
  exception = REACH_FAILURE_EXCEPTION,
  assertion = REACH_FAILURE_ASSERTION,
  abort = REACH_FAILURE_ABORT,
  heap_exhausted = REACH_FAILURE_HEAP_EXHAUSTED,
  stack_overflow = REACH_FAILURE_STACK_OVERFLOW,
  unknown_callee = REACH_FAILURE_UNKNOWN_CALLEE,
  global_write = REACH_FAILURE_GLOBAL_WRITE,
  invalid_free = REACH_FAILURE_INVALID_FREE,
  output_full = REACH_FAILURE_OUTPUT_FULL,
};

/// An item of a kernel stopped. The other items ran, and the device is still usable.
class kernel_error : public error {
public:
  kernel_error(const char* what, const reach_failure& details)
      : error(what), kind_(static_cast<failure>(details.kind)), exception_type_(details.exception_type),
        message_(details.message), file_(details.file), line_(details.line),
        item_{details.item[0], details.item[1], details.item[2]} {}

  [[nodiscard]] failure kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& exception_type() const noexcept { return exception_type_; }
  [[nodiscard]] const std::string& message() const noexcept { return message_; }
  [[nodiscard]] const std::string& file() const noexcept { return file_; }
  [[nodiscard]] unsigned line() const noexcept { return line_; }
  /// The item's global id.
  [[nodiscard]] std::size_t item(unsigned dimension = 0) const noexcept { return dimension < 3 ? item_[dimension] : 0; }

private:
  failure kind_;
  std::string exception_type_;
  std::string message_;
  std::string file_;
  unsigned line_;
  std::size_t item_[3]; // NOLINT(modernize-use-default-member-init): it comes from the constructor's argument.
};

namespace detail {

/// Throws, or under -fno-exceptions prints the message and aborts.
template <class Error>
[[noreturn]] void raise(const Error& problem) {
#ifdef __cpp_exceptions
  throw problem; // NOLINT(bugprone-exception-copy-constructor-throws): sharing its strings would need <memory>.
#else
  std::fprintf(stderr, "reach: %s\n", problem.what());
  std::abort();
#endif
}

[[noreturn, gnu::cold]] inline void raise_last(reach_status status) {
  if (status == REACH_KERNEL_ERROR)
    raise(kernel_error(reach_last_error(), *reach_last_failure()));
  if (status == REACH_COMPILE_ERROR)
    raise(compile_error(reach_last_error()));
  raise(error(reach_last_error()));
}

/// A null character would cut the text short.
inline const char* c_string(const std::string& text) {
  if (text.find('\0') != std::string::npos)
    raise(error("text for Reach cannot contain a null character"));
  return text.c_str();
}

inline void check(reach_status status) {
  if (status != REACH_OK)
    raise_last(status);
}

} // namespace detail
} // namespace reach
