#pragma once

#include "core/device.hpp"

namespace reach::core {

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
  /// Never 0, and never that of another kernel.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

  program& load(device& on);

private:
  [[nodiscard]] const format::image& image_for(const device& on) const;

  format::kernel description_;
  std::vector<void*> symbols_;
  std::shared_ptr<void> owner_;
  std::uint64_t serial_;
  std::mutex mutex_;
  std::map<device*, std::unique_ptr<program>> programs_;
};

} // namespace reach::core
