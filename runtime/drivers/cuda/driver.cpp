// NVIDIA GPUs, in the primary context that the CUDA runtime and its libraries also use.
#include "drivers/cuda/symbols.hpp"

#include <array>
#include <mutex>

namespace reach::drivers::cuda {
namespace {

constexpr int oldest_architecture = 70;

class vendor : public constants {
public:
  using symbols = cuda::symbols;

  const symbols& api;
  core::device_properties properties;

  class scope {
  public:
    explicit scope(const vendor& owner) : api_(owner.api) {
      api_.context_get.address(&previous_);
      if (previous_ == owner.context_)
        previous_ = nullptr;
      else
        api_.context_set.address(owner.context_);
    }
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() {
      if (previous_ != nullptr)
        api_.context_set.address(previous_);
    }

  private:
    const symbols& api_;
    void* previous_ = nullptr;
  };

  vendor(const symbols& table, int ordinal) : api(table) {
    std::array<char, 256> name{};
    ask(api.device_get, &device_, ordinal);
    ask(api.device_name, name.data(), static_cast<int>(name.size()), device_);
    ask(api.device_memory, &properties.memory_bytes, device_);
    properties.name = name.data();
    properties.image_kind = format::image_kind::ptx;
    properties.is_gpu = true;
    properties.compute_units = attribute(multiprocessors);
    properties.local_bytes = attribute(max_shared_opt_in);
    for (int d = 0; d < 3; ++d) {
      properties.max_group_size[d] = attribute(max_block_x + d);
      properties.max_groups[d] = attribute(max_grid_x + d);
    }
    const unsigned architecture = (attribute(capability_major) * 10) + attribute(capability_minor);
    if (architecture < oldest_architecture)
      core::fail(properties.name, " is sm_", architecture, ", and Reach needs sm_", oldest_architecture);
    for (unsigned older = architecture; older >= oldest_architecture; --older)
      properties.targets.push_back(core::concat("sm_", older));
    // The driver compiles PTX for its own GPU, so the newest PTX that every driver takes does as well as any.
    properties.compile_target = architecture - (architecture >= 90   ? 90
                                                : architecture >= 80 ? 80
                                                                     : oldest_architecture);
  }

  static void check(const symbols& api, const char* function, int code) {
    if (code == 0)
      return;
    const char* name = nullptr;
    api.error_name.address(code, &name);
    core::fail(function, " failed: ", name != nullptr ? name : "unknown error", " (", code, ")");
  }

  /// A context takes time and memory, so it waits for the device's first queue.
  void open() {
    std::call_once(opened_, [&] { ask(api.context_retain, &context_, device_); });
  }

  static constexpr bool captures_fills = true;
  [[nodiscard]] bool has_graphs() const { return api.has_graphs; }

  void* context() {
    open();
    return context_;
  }

  /// In place of `open`.
  void adopt(void* context) {
    std::call_once(opened_, [&] { context_ = context; });
    int device = 0;
    module_api::call(*this, api.context_device, &device);
    if (device != device_)
      core::fail("cannot adopt the context: it is of another GPU");
  }

  void check_stream(void* stream) {
    open();
    void* owner = nullptr;
    module_api::call(*this, api.stream_context, stream, &owner);
    if (owner != context_)
      core::fail("the stream is of another context; adopt that context first");
  }

  /// PTX cannot declare more than 48 KiB of local memory, so an image with more takes all of it from the launch.
  unsigned prepare(void* function, const format::kernel& kernel) {
    int declared = 0;
    module_api::call(*this, api.function_attribute, &declared, function_static_shared, function);
    module_api::call(*this, api.function_set_attribute, function, function_max_dynamic_shared,
                     static_cast<int>(properties.local_bytes) - declared);
    return kernel.local_bytes > abi::max_declared_ptx_local_bytes ? static_cast<unsigned>(kernel.local_bytes) : 0;
  }

  void copy(void* destination, const void* source, std::size_t bytes, void* stream) {
    module_api::call(*this, api.copy, destination, source, bytes, stream);
  }

  void call(void* stream, void (*function)(void*), void* context) {
    module_api::call(*this, api.stream_call, stream, function, context);
  }

  bool can_access(const void* address) {
    open();
    unsigned type = 0;
    void* mapped = nullptr;
    return module_api::attempt(*this, api.pointer_attribute, &type, pointer_memory_type, address) == 0 &&
           (type == memory_type_device ||
            (module_api::attempt(*this, api.pointer_attribute, static_cast<void*>(&mapped), pointer_device_address,
                                 address) == 0 &&
             mapped == address));
  }

private:
  /// Calls a function that needs no context.
  template <class Symbol, class... Arguments>
  void ask(const Symbol& function, Arguments... arguments) const {
    check(api, function.name, function.address(arguments...));
  }

  [[nodiscard]] unsigned attribute(int which) const {
    int value = 0;
    ask(api.device_attribute, &value, which, device_);
    return static_cast<unsigned>(value);
  }

  int device_ = 0;
  std::once_flag opened_;
  void* context_ = nullptr;
};

} // namespace
} // namespace reach::drivers::cuda

reach::core::discovery reach::drivers::discover_cuda() { return module_api::discover<cuda::vendor>(); }
