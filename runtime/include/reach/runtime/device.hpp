#pragma once

#include <reach/attributes.hpp>
#include <reach/runtime/error.hpp>

#include <string>
#include <vector>

namespace reach {

/// Somewhere that kernels run. It is a small value; copies name the same device.
class device {
public:
  /// "host", "serial", "cuda[:N]", "hip[:N]" or "opencl[:N]". One that is missing is an error.
  explicit device(const char* id) { detail::check(reach_device_find(id, &handle_)); }
  explicit device(const std::string& id) : device(detail::c_string(id)) {}
  explicit device(reach_device* handle) noexcept : handle_(handle) {}

  /// What $REACH_DEVICE names, else the best device that this file's kernels can run on.
  template <bool HasPlugin = REACH_HAS_PLUGIN>
  static device preferred() {
    reach_device* found = nullptr;
    detail::check(HasPlugin ? reach_device_find(nullptr, &found) : reach_device_find_plain(&found));
    return device(found);
  }

  static std::vector<device> all() {
    std::vector<device> found;
    while (reach_device* next = reach_device_at(found.size()))
      found.emplace_back(next);
    return found;
  }

  [[nodiscard]] const reach_device_info& info() const noexcept { return *reach_device_describe(handle_); }
  [[nodiscard]] std::string id() const { return info().id; }
  [[nodiscard]] std::string name() const { return info().name; }

  /// Waits for the device's queues and gives its pooled memory back to the driver.
  void trim() const { detail::check(reach_device_trim(handle_)); }

  /// Waits for the device's queues and, in CUDA and HIP, for all other work in its context.
  void wait() const { detail::check(reach_device_wait(handle_)); }

  [[nodiscard]] reach_native_device native() const {
    reach_native_device handles{};
    detail::check(reach_device_native(handle_, &handles));
    return handles;
  }

  /// The same hardware in another CUcontext or cl_context. A CUcontext must never be destroyed after this.
  [[nodiscard]] device adopt(void* context) const {
    reach_device* adopted = nullptr;
    detail::check(reach_device_adopt(handle_, context, &adopted));
    return device(adopted);
  }

  [[nodiscard]] reach_device* handle() const noexcept { return handle_; }
  friend bool operator==(device, device) = default;

private:
  reach_device* handle_ = nullptr;
};

} // namespace reach
