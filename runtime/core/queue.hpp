#pragma once

#include "core/address_map.hpp"
#include "core/error.hpp"
#include "core/graph.hpp"
#include "core/kernel_data.hpp"
#include "core/kernel_output.hpp"
#include "core/queue_trace.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <thread>
#include <unordered_map>

namespace reach::core {

struct event {
  device* owner;
  std::unique_ptr<core::marker> marker;
};

/// In-order work on a device. Any thread may call it.
class queue {
public:
  explicit queue(core::device& on) : queue(on, on.backend().open_stream()) {}
  queue(core::device& on, std::unique_ptr<stream> opened);
  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  ~queue();

  [[nodiscard]] core::device& device() const { return device_; }
  /// The vendor's stream. From then on, waits and freed buffers allow for other libraries' work on it.
  void* share_stream();

  allocation allocate(reach_memory memory, std::size_t bytes);
  /// These give a new buffer its contents before they return. A graph that is being recorded does so again.
  void initialise(void* buffer, std::span<const std::byte> pattern, std::size_t count);
  void initialise(void* buffer, const void* source, std::size_t bytes);

  void launch(kernel& requested, const reach_grid& grid, const void* const* arguments);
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

  /// Between these, the calling thread's launches, copies and fills are recorded instead of run.
  void begin_recording();
  std::unique_ptr<graph> end_recording();
  bool is_recording();
  void record_plain(const reach_grid& grid, void (*item)(const void*), const std::shared_ptr<void>& closure,
                    std::size_t bytes);
  void replay(graph& recorded);

private:
  static constexpr const char* plain_name = "a kernel built without the plugin";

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
  void show_host_output(const kernel& code);
  size3 plan_plain(const reach_grid& grid, abi::launch_header& header) const;
  void run_plain(const abi::launch_header& header, const size3& groups, void (*item)(const void*), const void* closure);
  void collect_failure();
  void copy_now(void* destination, const void* source, std::size_t bytes);
  void fill_now(void* destination, std::span<const std::byte> pattern, std::size_t bytes);

  /// Null unless the calling thread is recording.
  [[nodiscard]] graph* recording() const {
    return recording_ && recorder_ == std::this_thread::get_id() ? recording_.get() : nullptr;
  }
  void refuse_while_recording(const char* action) const;
  void record_launch(graph& into, const kernel_use& state, const reach_grid& grid, const launch_parameter& parameter,
                     const std::byte* block);
  void record_copy(graph& into, void* destination, const void* source, std::size_t bytes);
  void record_fill(graph& into, void* destination, std::span<const std::byte> pattern, std::size_t bytes);

  /// Calls `work(stream)`, and `name()` only if it is traced.
  template <class Name, class Work>
  void submit(const char* category, const Name& name, const Work& work) {
    stream& to = work_->submit();
    if (trace_) [[unlikely]]
      trace_->measure(category, name(), std::cref(work));
    else
      work(to);
  }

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
  std::unique_ptr<graph> recording_;
  std::thread::id recorder_;
  std::set<std::shared_ptr<captured_work>> replayed_; ///< Since the last wait.
  std::unique_ptr<queue_trace> trace_;
};

} // namespace reach::core
