#pragma once

#include "core/device.hpp"
#include "core/specializer.hpp"

#include <cstdint>
#include <map>
#include <mutex>
#include <span>

namespace reach::core {

/// A kernel on one device.
struct loaded_kernel {
  loaded_kernel(std::unique_ptr<program> image, kernel& source, device& on)
      : general(std::move(image)), variants(source, on) {}
  std::unique_ptr<program> general;
  specializer variants;
};

/// A compiled kernel. It is loaded on each device when it is first launched there.
class kernel : public std::enable_shared_from_this<kernel> {
public:
  /// `owner` keeps the addresses in `symbols` valid, if anything has to.
  kernel(format::kernel description, std::vector<void*> symbols, std::shared_ptr<void> owner = nullptr);
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  ~kernel();

  /// The kernel of an embedded record, decoded on first use.
  static kernel& of(reach_kernel_record& record);
  static void release(reach_kernel_record& record);

  [[nodiscard]] const format::kernel& description() const { return description_; }
  [[nodiscard]] const std::string& name() const { return description_.signature.name; }
  [[nodiscard]] std::span<void* const> symbols() const { return symbols_; }
  /// Null if it has no symbol of that name.
  [[nodiscard]] void* symbol(std::string_view wanted) const;
  /// Never 0, and never that of another kernel.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  /// Null if it has no image for the device.
  loaded_kernel* load(device& on);
  /// For such a kernel, the one that the JIT makes of it for this device and these arguments. It belongs to this one.
  kernel& completed(device& on, const std::byte* arguments);
  /// Has the JIT compile it for a device. `job` needs only what is special about it.
  [[nodiscard]] std::shared_ptr<kernel> recompile(const device& on, format::kernel_job job,
                                                  std::string_view without_jit) const;

private:
  format::kernel description_;
  std::vector<void*> symbols_;
  std::shared_ptr<void> owner_;
  const void* home_ = nullptr; ///< An address in the file that it is embedded in.
  std::uint64_t serial_;
  std::mutex mutex_;
  std::map<device*, std::unique_ptr<loaded_kernel>> loaded_;
  std::map<std::pair<device*, std::vector<std::uint64_t>>, std::shared_ptr<kernel>> completions_; ///< By function ids.
};

} // namespace reach::core
