// AMD GPUs, through HIP's module API.
#include "drivers/hip/symbols.hpp"

#include <limits>
#include <string_view>

namespace reach::drivers::hip {
namespace {

class vendor : public constants {
public:
  using symbols = hip::symbols;

  const symbols& api;
  core::device_properties properties;

  class scope {
  public:
    explicit scope(const vendor& owner) : owner_(owner) {
      owner.api.device_get.address(&previous_);
      if (previous_ != owner.ordinal_)
        owner.api.device_set.address(owner.ordinal_);
    }
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() {
      if (previous_ != owner_.ordinal_)
        owner_.api.device_set.address(previous_);
    }

  private:
    const vendor& owner_;
    int previous_ = 0;
  };

  vendor(const symbols& table, int ordinal) : api(table), ordinal_(ordinal) {
    device_record record{};
    check(api, api.device_properties.name, api.device_properties.address(&record, ordinal));
    const std::string_view architecture = record.architecture; // Such as "gfx90a:sramecc+:xnack-".
    properties.name = record.name;
    properties.image_kind = format::image_kind::amdgcn;
    properties.targets.emplace_back(architecture.substr(0, architecture.find(':')));
    properties.is_gpu = true;
    properties.compute_units = static_cast<std::uint32_t>(record.compute_units);
    properties.max_group_items = std::min(static_cast<std::uint32_t>(record.max_group_items), abi::max_group_items);
    properties.local_bytes = record.local_bytes;
    properties.memory_bytes = record.memory_bytes;
    for (unsigned d = 0; d < abi::dimensions; ++d) {
      properties.max_group_size[d] = static_cast<std::uint64_t>(record.max_group_size[d]);
      // A dispatch counts the items of each dimension in 32 bits.
      properties.max_groups[d] =
          std::min<std::uint64_t>(static_cast<std::uint64_t>(record.max_groups[d]),
                                  std::numeric_limits<std::uint32_t>::max() / abi::max_group_items);
    }
  }

  static void check(const symbols& api, const char* function, int code) {
    if (code != 0)
      core::fail(function, " failed: ", api.error_name.address(code), " (", code, ")");
  }

  /// In some versions, hipMemsetD16Async and its kin ignore a capture and run at once.
  static constexpr bool captures_fills = false;

  /// HIP 5's headers mark graphs as beta, and a call that a capture missed would run at once.
  bool has_graphs() {
    constexpr int hip_6 = 60'000'000;
    int version = 0;
    return api.has_graphs && module_api::attempt(*this, api.version, &version) == 0 && version >= hip_6;
  }

  static void* context() { return nullptr; }
  static void adopt(void* /*context*/) { core::fail("HIP has no contexts; adopt a stream"); }
  /// HIP 5 cannot tell a stream's device.
  static void check_stream(void* /*stream*/) {}
  static void open() {}
  static unsigned prepare(void* /*function*/, const format::kernel& /*kernel*/) { return 0; }

  void copy(void* destination, const void* source, std::size_t bytes, void* stream) {
    module_api::call(*this, api.copy, destination, source, bytes, copy_any_direction, stream);
    // HIP does not promise to have read ordinary host memory by now.
    if (!can_access(source))
      module_api::call(*this, api.stream_synchronize, stream);
  }

  void call(void* stream, void (*function)(void*), void* context) {
    using job = std::pair<void (*)(void*), void*>;
    auto queued = std::make_unique<job>(function, context);
    const stream_callback run = [](void* /*stream*/, int /*status*/, void* data) {
      const std::unique_ptr<job> started(static_cast<job*>(data));
      started->first(started->second);
    };
    module_api::call(*this, api.stream_call, stream, run, static_cast<void*>(queued.get()), 0U);
    std::ignore = queued.release();
  }

  /// For ordinary host memory HIP 5 fails, and HIP 6 gives no device address.
  bool can_access(const void* address) {
    pointer_record record{};
    return module_api::attempt(*this, api.pointer_attributes, &record, address) == 0 &&
           record.device_address != nullptr;
  }

private:
  int ordinal_;
};

} // namespace
} // namespace reach::drivers::hip

reach::core::discovery reach::drivers::discover_hip() { return module_api::discover<hip::vendor>(); }
