// What a backend implements. Every call may throw core::error; destructors never do.
#pragma once

#include "core/error.hpp"
#include "format/abi.hpp"
#include "format/kernel.hpp"

#include <reach/reach.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace reach::core {

using size3 = std::array<std::uint64_t, abi::dimensions>;

struct device_properties {
  std::string name;
  format::image_kind image_kind = format::image_kind::host;
  std::vector<std::string> targets; ///< Those whose images it runs, best first.
  std::size_t compile_target = 0;   ///< The best of those that the JIT is sure to know.
  bool is_gpu = false;
  bool is_host = false;
  std::uint32_t compute_units = 1;
  std::uint32_t max_group_items = abi::max_group_items;
  size3 max_group_size{abi::max_group_items, abi::max_group_items, abi::max_group_items};
  size3 max_groups{~0ULL, ~0ULL, ~0ULL}; ///< In one launch.
  std::uint64_t local_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::vector<unsigned> cores; ///< On the host, those that its threads are pinned to.
};

class interface {
public:
  interface() = default;
  interface(const interface&) = delete;
  interface& operator=(const interface&) = delete;
  virtual ~interface() = default;
};

/// A kernel's image, loaded on a device.
class program : public interface {
public:
  /// It can be below the device's limit if the kernel needs many registers.
  [[nodiscard]] virtual std::uint32_t max_group_items() const = 0;
};

/// A point in a stream.
class marker : public interface {
public:
  virtual void wait() = 0;
  virtual bool is_done() = 0;
  /// Both are done, and of one device.
  virtual double seconds_since(marker& start) = 0;
};

/// In-order work. Its user makes one call at a time.
class stream : public interface {
public:
  /// `header` is the start of a parameter of `bytes` bytes.
  virtual void launch(program& code, const abi::launch_header& header, std::size_t bytes, const size3& groups) = 0;
  /// A source in ordinary host memory has been read when this returns.
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;
  /// The pattern has 1, 2 or 4 bytes, to which `destination` is aligned.
  virtual void fill(void* destination, std::span<const std::byte> pattern, std::size_t count) = 0;
  virtual void call(void (*function)(void*), void* context) = 0;
  virtual std::unique_ptr<marker> record() = 0;
  /// The marker is of this device, or of one that it shares with.
  virtual void wait_for(marker& other) = 0;
  virtual void synchronize() = 0;
  /// The vendor's own stream or queue.
  [[nodiscard]] virtual void* native() const { fail("the host has no native streams"); }
};

/// Launches, copies and fills that the driver can submit as one.
class captured_work : public interface {
public:
  virtual void replay(stream& on) = 0;
};

/// One device. Any thread may call it.
class backend : public interface {
public:
  static constexpr std::size_t alignment = 256;

  [[nodiscard]] virtual const device_properties& properties() const = 0;
  /// Null if there is not enough memory.
  virtual void* allocate(reach_memory memory, std::size_t bytes) = 0;
  virtual void release(reach_memory memory, void* block, std::size_t bytes) noexcept = 0;
  /// Whether the driver knows this address as one that kernels can use.
  virtual bool can_access(const void* address) = 0;
  virtual std::unique_ptr<stream> open_stream() = 0;
  /// `symbols` holds the addresses of the kernel's host symbols.
  virtual std::unique_ptr<program> load(const format::kernel& kernel, const format::image& image,
                                        std::span<void* const> symbols) = 0;

  /// What `work` submits, without running it. Null if the driver has no graphs.
  virtual std::unique_ptr<captured_work> capture(const std::function<void(stream&)>& /*work*/) { return nullptr; }
  /// Whether its streams can copy that device's memory and wait for its markers.
  [[nodiscard]] virtual bool shares_with(const backend& /*other*/) const { return false; }
  /// Waits for what other libraries have queued in its context, if the driver can.
  virtual void synchronize() {}

  virtual reach_native_device native() { fail("the host has no native handles"); }
  /// The same hardware in another context.
  virtual std::unique_ptr<backend> adopt_context(void* /*context*/) { fail("the host has no native contexts"); }
  /// Destroying the result neither waits for the vendor's stream nor destroys it.
  virtual std::unique_ptr<stream> adopt_stream(void* /*stream*/) { fail("the host has no native streams"); }
};

/// What a driver finds. One that cannot be loaded at all throws instead.
struct discovery {
  struct skipped_device {
    std::string name;
    std::string reason;
  };
  std::vector<std::unique_ptr<backend>> devices;
  std::vector<skipped_device> skipped;
};

} // namespace reach::core

namespace reach::drivers {

core::discovery discover_cuda();
core::discovery discover_hip();
core::discovery discover_opencl();
core::discovery discover_host();
core::discovery discover_serial();
/// A host whose threads, if `cores` is not empty, each stay on one of them.
std::unique_ptr<core::backend> create_host(unsigned threads, std::vector<unsigned> cores);

} // namespace reach::drivers
