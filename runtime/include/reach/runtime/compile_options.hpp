#pragma once

#include <reach/runtime/argument.hpp>
#include <reach/runtime/handle.hpp>

#include <string>

namespace reach {

/// How to compile at run time.
class compile_options {
public:
  compile_options() : compile_options(static_cast<const char*>(nullptr)) {}
  /// Such as "{defines: {N: 3}, include_paths: ['lib'], modes: {cuda: {flags: ['-O3']}}}".
  compile_options(const char* configuration) : handle_(reach_options_create, configuration) {}
  compile_options(const std::string& configuration) : compile_options(detail::c_string(configuration)) {}
  compile_options(const compile_options& other) : handle_(reach_options_copy, other.handle()) {}
  compile_options& operator=(compile_options other) noexcept {
    handle_ = std::move(other.handle_);
    return *this;
  }
  ~compile_options() = default;

  /// Defines a macro as a number of exactly this type and value.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  compile_options& define(const std::string& name, Number value) {
    return change(reach_options_define, name, detail::argument_of(value));
  }
  /// Defines a macro as the whole of this text, such as the name of a type.
  compile_options& define(const std::string& name, const std::string& text = "1") {
    return change(reach_options_define_text, name, detail::c_string(text));
  }
  compile_options& include_path(const std::string& path) { return change(reach_options_add_include_path, path); }
  /// One word of clang's command line.
  compile_options& flag(const std::string& word) { return change(reach_options_add_flag, word); }
  /// Makes a kernel of a function with this unmangled name, which takes scalars and pointers.
  compile_options& entry(const std::string& name) { return change(reach_options_add_entry, name); }

  [[nodiscard]] const reach_options* handle() const noexcept { return handle_.get(); }

private:
  template <class Change, class... Rest>
  compile_options& change(Change* apply, const std::string& text, Rest... rest) {
    detail::check(apply(handle_.get(), detail::c_string(text), rest...));
    return *this;
  }

  detail::handle<reach_options, reach_options_destroy> handle_;
};

} // namespace reach
