#pragma once

#include <reach/builtins.h>
#include <reach/runtime/compile_options.hpp>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace reach {
namespace detail {

/// The compiler finds these in a kernel's arguments by this name.
struct function_id {
  std::uint64_t value = 0;
};

template <class T>
std::string name_of_type() {
  const std::string_view text = __PRETTY_FUNCTION__;
  const std::size_t start = text.find("T = ") + 4;
  return std::string(
      text.substr(start, text.find_last_of(text.find(';') != std::string_view::npos ? ';' : ']') - start));
}

template <class Signature>
struct function_frame;

/// How both ends of a call lay out its arguments and result.
template <class Result, class... Parameters>
struct function_frame<Result(Parameters...)> {
  static constexpr std::size_t count = sizeof...(Parameters);
  const void* arguments[count + 1];
  void* result;

  template <class Body>
  void run(const Body& body) const {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      const auto call = [&] {
        // NOLINTNEXTLINE(bugprone-casting-through-void): the frame's pointers are untyped.
        return body(*static_cast<std::remove_reference_t<Parameters>*>(const_cast<void*>(arguments[Index]))...);
      };
      if constexpr (std::is_void_v<Result>)
        call();
      else
        *static_cast<Result*>(result) = call();
    }(std::make_index_sequence<count>());
  }
};

/// The default of a parameter that a function's type does not have.
struct no_parameter {};

} // namespace detail

template <class Signature>
class function;

/// A function whose source is known only at run time. It is a small value that lasts as long as the process, and the
/// host can call it too. A kernel that gets it in its arguments is finished with the function inlined.
template <class Result, class... Parameters>
class function<Result(Parameters...)> {
public:
  function() = default;

  /// `source` is a lambda, or an expression of the parameters x, y, z and w. Throws compile_error if it is wrong.
  explicit function(const std::string& source, const compile_options& options = {}) {
    reach_function made{};
    detail::check(reach_function_compile(detail::name_of_type<Result(Parameters...)>().c_str(),
                                         detail::c_string(source), options.handle(), &made));
    id_.value = made.id;
    code_ = made.code;
  }

  explicit operator bool() const noexcept { return code_ != nullptr; }

  Result operator()(Parameters... arguments) const {
    if (code_ == nullptr)
      detail::raise(error("call of an empty reach::function"));
    std::conditional_t<std::is_void_v<Result>, char, Result> result{};
    detail::function_frame<Result(Parameters...)> frame{{__builtin_addressof(arguments)...}, &result};
    reach_builtin_call_function(id_.value, code_, &frame);
    return static_cast<Result>(result);
  }

private:
  detail::function_id id_;
  void (*code_)(void*) = nullptr;
};

} // namespace reach
