#include "core/device.hpp"

#include "core/error.hpp"
#include "core/os.hpp"

namespace reach::core {
namespace {

reach_device_info describe(const std::string& id, const device_properties& source) {
  const auto size = [&](unsigned dimension) { return static_cast<std::uint32_t>(source.max_group_size[dimension]); };
  return {.id = id.c_str(),
          .name = source.name.c_str(),
          .target = source.targets.front().c_str(),
          .is_gpu = source.is_gpu ? 1 : 0,
          .is_host = source.is_host ? 1 : 0,
          .compute_units = source.compute_units,
          .max_group_items = source.max_group_items,
          .max_group_size = {size(0), size(1), size(2)},
          .local_bytes = source.local_bytes,
          .memory_bytes = source.memory_bytes};
}

} // namespace

device::device(std::string id, std::unique_ptr<core::backend> implementation)
    : id_(std::move(id)), backend_(std::move(implementation)), info_(describe(id_, backend_->properties())),
      fork_generation_(os::fork_generation()) {}

backend& device::backend() {
  if (info_.is_host == 0 && fork_generation_ != os::fork_generation())
    fail(id_, " cannot be used after fork, because the parent had opened its driver; fork first, or use the host");
  return *backend_;
}

device& device::in_context(void* context) {
  if (backend().native().context == context)
    return *this;
  const std::scoped_lock lock(mutex_);
  device*& known = adopted_[context];
  if (known == nullptr)
    known = new device(id_ + " (adopted context)", backend().adopt_context(context));
  return *known;
}

bool device::is_usable() const {
  return info_.is_host != 0 || (fork_generation_ == os::fork_generation() && !os::is_exiting());
}

} // namespace reach::core
