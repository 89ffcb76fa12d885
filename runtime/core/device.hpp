#pragma once

#include "core/device_heap.hpp"
#include "core/driver.hpp"
#include "core/memory_pool.hpp"

namespace reach::core {

/// A backend, with what its queues share.
class device {
public:
  device(std::string id, std::unique_ptr<core::backend> implementation);

  [[nodiscard]] const reach_device_info& info() const { return info_; }
  [[nodiscard]] const device_properties& properties() const { return backend_->properties(); }

  /// The driver's name, such as "cuda".
  [[nodiscard]] std::string mode() const { return id_.substr(0, id_.find(':')); }
  /// What the JIT compiles for.
  [[nodiscard]] const std::string& compile_target() const { return properties().targets[properties().compile_target]; }
  /// Throws in a forked child, where a vendor's driver would hang or crash.
  core::backend& backend();
  /// Whether the driver can be called at all. Destructors leak rather than call one that cannot.
  [[nodiscard]] bool is_usable() const;

  /// The same hardware in a context of the vendor's. Like every device, it is never destroyed.
  device& in_context(void* context);

  memory_pool& pool() { return pool_; }
  device_heap& heap() { return heap_; }

private:
  std::string id_;
  std::unique_ptr<core::backend> backend_;
  reach_device_info info_;
  unsigned fork_generation_;
  memory_pool pool_{*this};
  device_heap heap_{*this};
  std::mutex mutex_;
  std::map<void*, device*> adopted_; ///< By context.
};

} // namespace reach::core
