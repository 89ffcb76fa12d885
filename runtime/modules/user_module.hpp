// A module as the application sees it: kernels and host functions by name.
#pragma once

#include "core/kernel.hpp"
#include "modules/linked_module.hpp"

#include <deque>
#include <functional>
#include <optional>
#include <span>

namespace reach::core {

/// A signature as the C interface shows it. It points into its source.
class signature_view {
public:
  signature_view(const format::signature& source, std::string text, const format::parameter* result);
  signature_view(const signature_view&) = delete;
  signature_view& operator=(const signature_view&) = delete;
  ~signature_view() = default;

  [[nodiscard]] const reach_signature& get() const { return view_; }
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::string text_;
  std::vector<reach_parameter> parameters_;
  reach_signature view_{};
};

} // namespace reach::core

struct reach_kernel {
  explicit reach_kernel(std::shared_ptr<reach::core::kernel> source);

  std::shared_ptr<reach::core::kernel> code;
  reach::core::signature_view signature;
};

struct reach_host_function {
  reach_host_function(reach::format::host_function source, std::shared_ptr<reach::core::host_code> owner);

  /// Checks the arguments, and returns a call with copies of them. That gives the bytes of the result.
  [[nodiscard]] std::function<const void*()> bind(std::span<const reach_argument> arguments) const;
  void call(std::span<const reach_argument> arguments, std::span<std::byte> result) const;

  reach::format::host_function described;
  std::shared_ptr<reach::core::host_code> code;
  void* address;
  void* thunk;
  reach::core::signature_view signature;
};

namespace reach::core {

class user_module {
public:
  user_module(std::string_view bytes, std::string_view origin);
  explicit user_module(format::source_job job);

  reach_kernel& find_kernel(std::string_view name);
  reach_host_function& find_host_function(std::string_view name);
  reach_kernel* kernel_at(std::size_t index);
  reach_host_function* host_function_at(std::size_t index) {
    return index < host_functions_.size() ? &host_functions_[index] : nullptr;
  }
  [[nodiscard]] const std::string& log() const { return log_; }

private:
  void adopt(linked_module contents);
  reach_kernel& instantiate(std::string_view name);

  std::optional<format::source_job> source_;
  std::string log_;
  std::shared_ptr<host_code> code_;
  std::deque<reach_host_function> host_functions_;
  std::mutex mutex_; ///< Guards the kernels, which instances add to.
  std::deque<reach_kernel> kernels_;
  std::unordered_multimap<std::string, reach_kernel*> kernels_by_name_;
};

} // namespace reach::core
