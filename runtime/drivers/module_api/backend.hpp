// A backend over the module API that CUDA's driver and HIP have in common. A vendor supplies a class with:
//   symbols, api        its table of symbols, with the member names used here;
//   scope               makes the device current for a thread while it lives;
//   check               throws for a failing code;
//   out_of_memory, not_ready, captures_fills, and the flags used here;
//   open, prepare, copy, call, can_access, has_graphs, context, adopt, check_stream   where the two APIs differ.
#pragma once

#include "core/driver.hpp"
#include "core/error.hpp"
#include "core/os.hpp"

#include <bit>
#include <cstring>

namespace reach::drivers::module_api {

/// One function of a vendor's library, with its name for error messages.
template <class Signature>
struct symbol;

template <class Result, class... Parameters>
struct symbol<Result(Parameters...)> {
  const char* name;
  Result (*address)(Parameters...) = nullptr;
};

#define REACH_DECLARE_SYMBOL(member, name, signature) ::reach::drivers::module_api::symbol<signature> member{#name};
#define REACH_DEFINE_CONSTANT(member, name, value) static constexpr auto member = value;
#define REACH_BIND_SYMBOL(member, name, signature) library.bind((member).address, #name);

/// Calls `bind`, and says whether the library had all those symbols.
template <class Bind>
bool bind_if_present(const Bind& bind) {
  try {
    bind();
    return true;
  } catch (const core::error&) {
    return false;
  }
}

/// Calls a function of the vendor's with its device current.
template <class Vendor, class Symbol, class... Arguments>
int attempt(Vendor& vendor, const Symbol& function, Arguments... arguments) {
  const typename Vendor::scope current(vendor);
  return function.address(arguments...);
}

template <class Vendor, class Symbol, class... Arguments>
void call(Vendor& vendor, const Symbol& function, Arguments... arguments) {
  Vendor::check(vendor.api, function.name, attempt(vendor, function, arguments...));
}

/// Owns one of the vendor's objects.
template <class Vendor>
class handle {
public:
  handle(Vendor& vendor, const symbol<int(void*)>& destroy) : vendor_(vendor), destroy_(destroy) {}
  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;
  ~handle() {
    if (value_ != nullptr)
      attempt(vendor_, destroy_, value_);
  }

  [[nodiscard]] void* get() const { return value_; }
  void** out() { return &value_; }

private:
  Vendor& vendor_;
  const symbol<int(void*)>& destroy_;
  void* value_ = nullptr;
};

template <class Vendor>
class program final : public core::program {
public:
  program(Vendor& vendor, const format::kernel& kernel, const format::image& image)
      : module_(vendor, vendor.api.module_unload) {
    call(vendor, vendor.api.module_load, module_.out(), image.code.c_str());
    call(vendor, vendor.api.module_function, &function_, module_.get(), kernel.signature.symbol.c_str());
    call(vendor, vendor.api.function_attribute, &max_group_items_, Vendor::function_max_threads, function_);
    dynamic_local_bytes_ = vendor.prepare(function_, kernel);
  }

  [[nodiscard]] std::uint32_t max_group_items() const override { return static_cast<std::uint32_t>(max_group_items_); }
  [[nodiscard]] void* function() const { return function_; }
  /// The static local memory that the image leaves to the launch.
  [[nodiscard]] unsigned dynamic_local_bytes() const { return dynamic_local_bytes_; }

private:
  handle<Vendor> module_;
  void* function_ = nullptr;
  int max_group_items_ = 0;
  unsigned dynamic_local_bytes_ = 0;
};

template <class Vendor>
class marker final : public core::marker {
public:
  marker(Vendor& vendor, void* stream) : vendor_(vendor), event_(vendor, vendor.api.event_destroy) {
    call(vendor, vendor.api.event_create, event_.out(), 0U);
    call(vendor, vendor.api.event_record, event(), stream);
  }

  void wait() override { call(vendor_, vendor_.api.event_synchronize, event()); }

  bool is_done() override {
    const int code = attempt(vendor_, vendor_.api.event_query, event());
    if (code != Vendor::not_ready)
      Vendor::check(vendor_.api, vendor_.api.event_query.name, code);
    return code == 0;
  }

  double seconds_since(core::marker& start) override {
    float milliseconds = 0;
    call(vendor_, vendor_.api.event_elapsed, &milliseconds, static_cast<marker&>(start).event(), event());
    return milliseconds / 1000.0;
  }

  [[nodiscard]] void* event() const { return event_.get(); }

private:
  Vendor& vendor_;
  handle<Vendor> event_;
};

template <class Vendor>
class stream final : public core::stream {
public:
  explicit stream(Vendor& vendor) : stream(vendor, nullptr) {
    module_api::call(vendor, vendor.api.stream_create, owned_.out(), Vendor::stream_non_blocking);
    stream_ = owned_.get();
  }

  stream(Vendor& vendor, void* borrowed)
      : vendor_(vendor), owned_(vendor, vendor.api.stream_destroy), stream_(borrowed) {}

  [[nodiscard]] void* native() const override { return stream_; }

  void begin_capture() {
    module_api::call(vendor_, vendor_.api.capture_begin, stream_, Vendor::capture_relaxed);
    is_capturing_ = true;
  }

  void launch(core::program& code, const abi::launch_header& header, std::size_t bytes,
              const core::size3& groups) override {
    const auto key = [](std::uintptr_t value) { return std::bit_cast<void*>(value); };
    std::array<void*, 5> extra{key(Vendor::launch_buffer), const_cast<abi::launch_header*>(&header),
                               key(Vendor::launch_buffer_size), &bytes, key(Vendor::launch_end)};
    const auto count = [&](unsigned d) { return static_cast<unsigned>(groups[d]); };
    const auto& loaded = static_cast<program<Vendor>&>(code);
    module_api::call(vendor_, vendor_.api.launch, loaded.function(), count(0), count(1), count(2), header.local_size[0],
                     header.local_size[1], header.local_size[2],
                     loaded.dynamic_local_bytes() + header.launch_local_bytes, stream_, nullptr, extra.data());
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    vendor_.copy(destination, source, bytes, stream_);
  }

  void fill(void* destination, std::span<const std::byte> pattern, std::size_t count) override {
    if (is_capturing_ && !Vendor::captures_fills)
      core::fail("the driver's graphs cannot hold fills");
    std::uint32_t value = 0;
    std::memcpy(&value, pattern.data(), pattern.size());
    const auto& api = vendor_.api;
    if (pattern.size() == 1)
      module_api::call(vendor_, api.fill8, destination, static_cast<std::uint8_t>(value), count, stream_);
    else if (pattern.size() == 2)
      module_api::call(vendor_, api.fill16, destination, static_cast<std::uint16_t>(value), count, stream_);
    else
      module_api::call(vendor_, api.fill32, destination, value, count, stream_);
  }

  void call(void (*function)(void*), void* context) override { vendor_.call(stream_, function, context); }

  std::unique_ptr<core::marker> record() override { return std::make_unique<marker<Vendor>>(vendor_, stream_); }

  void wait_for(core::marker& other) override {
    module_api::call(vendor_, vendor_.api.stream_wait, stream_, static_cast<marker<Vendor>&>(other).event(), 0U);
  }

  void synchronize() override { module_api::call(vendor_, vendor_.api.stream_synchronize, stream_); }

private:
  Vendor& vendor_;
  handle<Vendor> owned_;
  void* stream_;
  bool is_capturing_ = false;
};

template <class Vendor>
class captured_work final : public core::captured_work {
public:
  captured_work(Vendor& vendor, const std::function<void(core::stream&)>& work)
      : vendor_(vendor), executable_(vendor, vendor.api.executable_destroy) {
    // A stream of its own, since a queue's may be a default stream, or in use by another library.
    stream<Vendor> capturing(vendor);
    handle<Vendor> graph(vendor, vendor.api.graph_destroy);
    capturing.begin_capture();
    try {
      work(capturing);
    } catch (...) {
      attempt(vendor, vendor.api.capture_end, capturing.native(), graph.out());
      throw;
    }
    call(vendor, vendor.api.capture_end, capturing.native(), graph.out());
    call(vendor, vendor.api.graph_instantiate, executable_.out(), graph.get(), 0ULL);
  }

  void replay(core::stream& on) override { call(vendor_, vendor_.api.graph_launch, executable_.get(), on.native()); }

private:
  Vendor& vendor_;
  handle<Vendor> executable_;
};

template <class Vendor>
class backend final : public core::backend {
public:
  backend(const Vendor::symbols& api, int ordinal) : vendor_(api, ordinal), ordinal_(ordinal) {}

  [[nodiscard]] const core::device_properties& properties() const override { return vendor_.properties; }

  void* allocate(reach_memory memory, std::size_t bytes) override {
    void* block = nullptr;
    const auto obtain = [&](const auto& function, auto... flags) {
      const int code = attempt(vendor_, function, &block, bytes, flags...);
      if (code == Vendor::out_of_memory)
        block = nullptr;
      else
        Vendor::check(vendor_.api, function.name, code);
    };
    if (memory == REACH_MEMORY_DEVICE)
      obtain(vendor_.api.allocate);
    else if (memory == REACH_MEMORY_PINNED)
      obtain(vendor_.api.allocate_pinned, Vendor::pinned_flags);
    else
      obtain(vendor_.api.allocate_unified, Vendor::attach_global);
    return block;
  }

  void release(reach_memory memory, void* block, std::size_t /*bytes*/) noexcept override {
    attempt(vendor_, memory == REACH_MEMORY_PINNED ? vendor_.api.free_pinned : vendor_.api.free, block);
  }

  bool can_access(const void* address) override { return vendor_.can_access(address); }

  std::unique_ptr<core::stream> open_stream() override {
    vendor_.open();
    return std::make_unique<stream<Vendor>>(vendor_);
  }

  std::unique_ptr<core::program> load(const format::kernel& kernel, const format::image& image,
                                      std::span<void* const> /*symbols*/) override {
    return std::make_unique<program<Vendor>>(vendor_, kernel, image);
  }

  std::unique_ptr<core::captured_work> capture(const std::function<void(core::stream&)>& work) override {
    return vendor_.has_graphs() ? std::make_unique<captured_work<Vendor>>(vendor_, work) : nullptr;
  }

  [[nodiscard]] bool shares_with(const core::backend& other) const override {
    return other.properties().image_kind == properties().image_kind;
  }

  void synchronize() override {
    vendor_.open();
    call(vendor_, vendor_.api.synchronize);
  }

  reach_native_device native() override { return {ordinal_, nullptr, vendor_.context()}; }

  std::unique_ptr<core::backend> adopt_context(void* context) override {
    auto adopted = std::make_unique<backend>(vendor_.api, ordinal_);
    adopted->vendor_.adopt(context);
    return adopted;
  }

  std::unique_ptr<core::stream> adopt_stream(void* native) override {
    vendor_.check_stream(native);
    return std::make_unique<stream<Vendor>>(vendor_, native);
  }

private:
  Vendor vendor_;
  int ordinal_;
};

/// Loads the vendor's library and lists its devices.
template <class Vendor>
core::discovery discover() {
  static const typename Vendor::symbols api;
  const auto run = [](const auto& function, auto... arguments) {
    Vendor::check(api, function.name, function.address(arguments...));
  };
  int count = 0;
  run(api.initialise, 0U);
  os::watch_exit();
  run(api.device_count, &count);
  core::discovery found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      found.devices.push_back(std::make_unique<backend<Vendor>>(api, ordinal));
    } catch (const core::error& problem) {
      found.skipped.push_back({core::concat("device ", ordinal), problem.what()});
    }
  }
  return found;
}

} // namespace reach::drivers::module_api
