#pragma once

#include <reach/runtime/compile_options.hpp>
#include <reach/runtime/device.hpp>

#include <span>
#include <string>
#include <vector>

namespace reach {
namespace detail {

/// Keeps a module alive.
class module_share {
public:
  module_share() = default;
  explicit module_share(reach_module* adopted) noexcept : shared_(adopted) {}
  module_share(const module_share& other) noexcept : shared_(other.shared_) { reach_module_retain(shared_); }
  module_share& operator=(module_share other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~module_share() { reach_module_destroy(shared_); }

  [[nodiscard]] reach_module* get() const noexcept { return shared_; }

private:
  reach_module* shared_ = nullptr;
};

} // namespace detail

/// A kernel of a module, which it keeps alive.
class kernel {
public:
  kernel() = default;
  kernel(const detail::module_share& owner, reach_kernel* handle) noexcept : owner_(owner), handle_(handle) {}

  [[nodiscard]] std::string name() const { return described().name; }
  /// Such as "scale<float>(float a, float *x)".
  [[nodiscard]] std::string signature() const { return described().text; }
  [[nodiscard]] std::span<const reach_parameter> parameters() const {
    return {described().parameters, described().parameter_count};
  }
  [[nodiscard]] reach_kernel* handle() const noexcept { return handle_; }

private:
  [[nodiscard]] const reach_signature& described() const {
    if (handle_ == nullptr)
      detail::raise(error("the kernel is empty"));
    return *reach_kernel_signature(handle_);
  }

  detail::module_share owner_;
  reach_kernel* handle_ = nullptr;
};

template <class Signature>
class host_function;

/// A [[reach::host]] function of a module, which it keeps alive. A call is a plain call, and its exceptions pass
/// through.
template <class Result, class... Parameters>
class host_function<Result(Parameters...)> {
public:
  host_function(const detail::module_share& owner, reach_host_function* handle) : owner_(owner), handle_(handle) {
    const reach_type types[] = {detail::type_of<Parameters>()..., {}};
    detail::check(
        reach_host_function_address(handle, detail::type_of<Result>(), types, sizeof...(Parameters), &address_));
  }

  Result operator()(Parameters... arguments) const {
    auto* function = reinterpret_cast<Result (*)(Parameters...)>(address_);
#ifdef __cpp_exceptions
    try {
      return function(std::forward<Parameters>(arguments)...);
    } catch (...) {
      reach_host_function_threw(handle_);
      throw;
    }
#else
    return function(std::forward<Parameters>(arguments)...);
#endif
  }

private:
  detail::module_share owner_;
  reach_host_function* handle_;
  void (*address_)() = nullptr;
};

/// Kernels and host functions that are loaded or compiled while the program runs. Copies share them.
class module {
public:
  /// A file that `reach compile` wrote.
  static auto load(device on, const std::string& path) -> module {
    return {reach_module_load, on.handle(), detail::c_string(path)};
  }
  static auto load(device on, const void* bytes, std::size_t size) -> module {
    return {reach_module_load_bytes, on.handle(), bytes, size};
  }

  /// Throws compile_error with Clang's text if the source is wrong.
  static auto compile(device on, const std::string& source, const compile_options& options = {}) -> module {
    return {reach_module_compile, on.handle(), detail::c_string(source), options.handle()};
  }
  static auto compile_file(device on, const std::string& path, const compile_options& options = {}) -> module {
    return compile_files(on, {path}, options);
  }
  /// Each is C++, C, or LLVM bitcode or IR.
  static auto compile_files(device on, const std::vector<std::string>& paths, const compile_options& options = {})
      -> module {
    std::vector<const char*> names;
    names.reserve(paths.size());
    for (const std::string& each : paths)
      names.push_back(detail::c_string(each));
    return {reach_module_compile_files, on.handle(), names.data(), names.size(), options.handle()};
  }

  /// By its name in the source. A module that was compiled at run time instantiates templates, as in "scale<float>".
  [[nodiscard]] reach::kernel kernel(const std::string& name) const {
    reach_kernel* found = nullptr;
    detail::check(reach_module_find_kernel(handle(), detail::c_string(name), &found));
    return {share_, found};
  }

  [[nodiscard]] std::vector<reach::kernel> kernels() const {
    std::vector<reach::kernel> all;
    while (reach_kernel* next = reach_module_kernel_at(handle(), all.size()))
      all.emplace_back(share_, next);
    return all;
  }

  template <class Signature>
  [[nodiscard]] reach::host_function<Signature> host_function(const std::string& name) const {
    reach_host_function* found = nullptr;
    detail::check(reach_module_find_host_function(handle(), detail::c_string(name), &found));
    return {share_, found};
  }

  /// The compiler's warnings.
  [[nodiscard]] std::string log() const { return reach_module_log(handle()); }
  [[nodiscard]] reach_module* handle() const noexcept { return share_.get(); }

private:
  template <class Create, class... Arguments>
  module(Create* create, Arguments... arguments) {
    reach_module* made = nullptr;
    detail::check(create(arguments..., &made));
    share_ = detail::module_share(made);
  }

  detail::module_share share_;
};

} // namespace reach
