#pragma once

#include "core/error.hpp"
#include "core/kernel_data.hpp"
#include "core/kernel_output.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>

namespace reach::core {

struct event {
  device* owner;
  std::unique_ptr<core::marker> marker;
};

/// In-order work on a device. Any thread may call it.
class queue {
public:
  explicit queue(core::device& on);
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  ~queue();

  [[nodiscard]] core::device& device() const { return device_; }
  [[nodiscard]] timeline& work() const { return *work_; }

  void launch(kernel& code, const reach_grid& grid, const void* const* arguments);
  void launch_plain(const reach_grid& grid, void (*item)(const void*), const void* closure);
  void copy(void* destination, const void* source, std::size_t bytes);
  void fill(void* destination, std::span<const std::byte> pattern, std::size_t count);
  void call(void (*function)(void*), void* context);
  /// If it throws, the next wait does.
  void call(std::function<void()> function);
  event record();
  void wait_for(const event& other);

  /// Throws kernel_error if an item has failed since the last wait.
  void wait();

private:
  /// What the queue keeps for each kernel that it has launched.
  struct kernel_use {
    std::weak_ptr<kernel> source;
    std::shared_ptr<kernel> in_flight;
    loaded_kernel* loaded = nullptr; ///< Null if the kernel has no image for the device.
    std::optional<kernel_data> data;
  };

  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock();
  kernel_use& use(kernel& code);
  void provide_services(kernel& code, kernel_use& state, abi::launch_header& header);
  void submit_in_parts(program& loaded, abi::launch_header& header, std::size_t bytes, const size3& groups);
  void collect_failure();

  core::device& device_;
  std::shared_ptr<timeline> work_ = std::make_shared<timeline>();
  std::unordered_map<std::uint64_t, kernel_use> uses_; ///< By kernel::serial.
  std::size_t uses_to_purge_at_ = 0;
  std::vector<kernel_use*> in_flight_;
  allocation failure_record_;
  std::optional<item_failure> failure_;
  std::mutex callback_mutex_;
  std::exception_ptr callback_failure_;
  std::optional<kernel_output> output_;
  bool may_have_printed_ = false;
  abi::heap* heap_ = nullptr; ///< Set while this queue has acquired it.
};

} // namespace reach::core
