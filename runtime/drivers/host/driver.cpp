// The host as a device. Its streams do their work at once, on the calling thread and its OpenMP team.
#include "drivers/host/cpu.hpp"
#include "drivers/host/pages.hpp"
#include "drivers/host/schedule.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>

namespace reach::drivers::host {
namespace {

constexpr std::uint64_t local_memory_bytes = 1U << 20U;
constexpr std::size_t smallest_mapped_block = 1U << 21U;
constexpr std::size_t bytes_per_task = 1U << 19U;
constexpr std::size_t page_bytes = 4096;

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

struct program final : core::program {
  abi::host_entry entry = nullptr;
  std::uint64_t local_bytes = 0;
  std::uint64_t item_bytes = 0;

  [[nodiscard]] std::uint32_t max_group_items() const override { return abi::max_group_items; }
};

class marker final : public core::marker {
public:
  void wait() override {}
  bool is_done() override { return true; }
  double seconds_since(core::marker& start) override {
    return std::chrono::duration<double>(time_ - static_cast<marker&>(start).time_).count();
  }

private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class stream final : public core::stream {
public:
  explicit stream(const team& workers) : workers_(workers) {}

  void launch(core::program& code, const abi::launch_header& header, std::size_t /*bytes*/,
              const core::size3& groups) override {
    const auto& loaded = static_cast<program&>(code);
    const std::size_t local_bytes = round_up(loaded.local_bytes + header.launch_local_bytes, abi::max_local_alignment);
    const std::size_t needed = page_bytes + round_up(local_bytes + loaded.item_bytes, page_bytes);
    if (needed > stride_)
      grow_scratch(needed);
    const void* arguments = header.arguments != nullptr ? header.arguments : &header + 1;
    for_each_group(workers_, header, groups,
                   [&header, arguments, stride = stride_, local_bytes, entry = loaded.entry,
                    scratch = scratch_.data()](const abi::host_group& group) {
                     std::byte* local = scratch + (group.worker * stride) + page_bytes;
                     entry(&header, arguments, &group, local, local + local_bytes);
                   });
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    in_pieces(bytes, [&](std::size_t offset, std::size_t size) {
      std::memcpy(static_cast<std::byte*>(destination) + offset, static_cast<const std::byte*>(source) + offset, size);
    });
  }

  void fill(void* destination, std::span<const std::byte> pattern, std::size_t count) override {
    if (pattern.size() == sizeof(std::uint32_t))
      fill_with<std::uint32_t>(destination, pattern, count);
    else if (pattern.size() == sizeof(std::uint16_t))
      fill_with<std::uint16_t>(destination, pattern, count);
    else
      fill_with<std::uint8_t>(destination, pattern, count);
  }

  void call(void (*function)(void*), void* context) override { function(context); }
  std::unique_ptr<core::marker> record() override { return std::make_unique<marker>(); }
  void wait_for(core::marker& /*other*/) override {}
  void synchronize() override {}

private:
  /// A masked access is slow where its unused lanes lie in a page that is not mapped yet, so each worker's memory
  /// follows a page that is.
  void grow_scratch(std::size_t stride) {
    scratch_ = pages(stride * workers_.threads);
    stride_ = stride;
    for (unsigned worker = 0; worker < workers_.threads; ++worker)
      scratch_.data()[worker * stride] = {};
  }

  template <class Run>
  void in_pieces(std::size_t bytes, const Run& run) const {
    spread(workers_, round_up(bytes, bytes_per_task) / bytes_per_task,
           [&](unsigned /*worker*/, std::uint64_t first, std::uint64_t end) {
             run(first * bytes_per_task, std::min(end * bytes_per_task, bytes) - (first * bytes_per_task));
           });
  }

  template <class Unit>
  void fill_with(void* destination, std::span<const std::byte> pattern, std::size_t count) const {
    Unit value = 0;
    std::memcpy(&value, pattern.data(), sizeof value);
    in_pieces(count * sizeof value, [&](std::size_t offset, std::size_t size) {
      std::fill_n(static_cast<Unit*>(destination) + (offset / sizeof value), size / sizeof value, Unit{value});
    });
  }

  const team& workers_;
  pages scratch_;
  std::size_t stride_ = 0; ///< From one worker's scratch memory to the next's.
};

class backend final : public core::backend {
public:
  backend(unsigned threads, std::vector<unsigned> cores)
      : workers_{threads, std::move(cores)}, properties_{.name = cpu_name(),
                                                         .image_kind = format::image_kind::host,
                                                         .targets = cpu_targets(),
                                                         .is_host = true,
                                                         .compute_units = threads,
                                                         .local_bytes = local_memory_bytes,
                                                         .memory_bytes = os::memory_bytes(),
                                                         .cores = workers_.cores} {}

  [[nodiscard]] const core::device_properties& properties() const override { return properties_; }

  void* allocate(reach_memory /*memory*/, std::size_t bytes) override {
    return bytes < smallest_mapped_block ? std::aligned_alloc(alignment, round_up(bytes, alignment))
                                         : os::map_pages(bytes);
  }

  void release(reach_memory /*memory*/, void* block, std::size_t bytes) noexcept override {
    if (bytes < smallest_mapped_block)
      std::free(block);
    else
      os::unmap_pages(block, bytes);
  }

  bool can_access(const void* /*address*/) override { return true; }

  std::unique_ptr<core::stream> open_stream() override { return std::make_unique<stream>(workers_); }

  std::unique_ptr<core::program> load(const format::kernel& kernel, const format::image& image,
                                      std::span<void* const> symbols) override {
    auto loaded = std::make_unique<program>();
    loaded->entry = reinterpret_cast<abi::host_entry>(symbols[image.entry]);
    loaded->local_bytes = kernel.local_bytes;
    loaded->item_bytes = image.item_bytes;
    return loaded;
  }

private:
  team workers_;
  core::device_properties properties_;
};

core::discovery discover(int threads) {
  core::discovery found;
  found.devices.push_back(create_host(static_cast<unsigned>(threads), {}));
  return found;
}

} // namespace
} // namespace reach::drivers::host

namespace reach::drivers {

std::unique_ptr<core::backend> create_host(unsigned threads, std::vector<unsigned> cores) {
  return std::make_unique<host::backend>(threads, std::move(cores));
}

core::discovery discover_host() { return host::discover(omp_get_max_threads()); }
core::discovery discover_serial() { return host::discover(1); }

} // namespace reach::drivers
