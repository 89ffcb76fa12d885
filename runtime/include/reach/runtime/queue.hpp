#pragma once

#include <reach/runtime/device.hpp>
#include <reach/runtime/event.hpp>
#include <reach/runtime/graph.hpp>
#include <reach/runtime/handle.hpp>
#include <reach/runtime/launch.hpp>
#include <reach/runtime/module.hpp>

#include <atomic>
#include <cstdio>
#include <exception>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace reach {

namespace detail {

/// The first exception that a queue's callbacks threw, kept for the next wait.
class callback_failure {
public:
  callback_failure() = default;
  callback_failure(const callback_failure&) = delete;
  callback_failure& operator=(const callback_failure&) = delete;
  ~callback_failure() {
#ifdef __cpp_exceptions
    const auto report = [](const char* what) {
      std::fprintf(stderr, "reach: a queue was destroyed with a callback's exception that no wait had reported: %s\n",
                   what);
    };
    try {
      rethrow();
    } catch (const std::exception& problem) {
      report(problem.what());
    } catch (...) {
      report("it is not a std::exception");
    }
#else
    delete first_.load();
#endif
  }

  template <class Function>
  void run(Function& function) noexcept {
#ifdef __cpp_exceptions
    try {
      function();
    } catch (...) {
      auto* thrown = new (std::nothrow) std::exception_ptr(std::current_exception());
      if (std::exception_ptr* none = nullptr; !first_.compare_exchange_strong(none, thrown))
        delete thrown;
    }
#else
    function();
#endif
  }

  void rethrow() {
    if (first_.load(std::memory_order_relaxed) == nullptr)
      return;
    if (const std::exception_ptr* kept = first_.exchange(nullptr)) {
      const std::exception_ptr thrown = *kept;
      delete kept;
      std::rethrow_exception(thrown);
    }
  }

  static void destroy(callback_failure* failure) { delete failure; }
  static reach_status create(callback_failure** failure) {
    *failure = new callback_failure;
    return REACH_OK;
  }

private:
  std::atomic<std::exception_ptr*> first_{nullptr};
};

} // namespace detail

// NOLINTBEGIN(readability-make-member-function-const): queuing work changes the queue, though not its handle.

/// Runs work on one device, in order. Threads may share it. Its destructor waits.
class queue {
public:
  template <bool HasPlugin = REACH_HAS_PLUGIN>
  queue() : queue(reach::device::preferred<HasPlugin>()) {}
  explicit queue(reach::device on)
      : callbacks_(detail::callback_failure::create), handle_(reach_queue_create, on.handle()) {}
  explicit queue(const char* device_id) : queue(reach::device(device_id)) {}

  /// A queue on a CUstream, hipStream_t or cl_command_queue of the device's context, which must outlive it.
  static queue adopt(reach::device on, void* stream) { return {on, stream}; }

  queue(const queue&) = delete;
  queue& operator=(const queue&) = delete;
  queue(queue&&) noexcept = default;
  queue& operator=(queue&& other) noexcept {
    handle_ = std::move(other.handle_); // First, because it waits for callbacks that use the other member.
    callbacks_ = std::move(other.callbacks_);
    return *this;
  }
  ~queue() = default;

  [[nodiscard]] reach::device device() const noexcept { return reach::device(reach_queue_device(handle())); }

  /// Launches a function marked [[reach::kernel]]. The arguments convert as in a call, and are copied as bytes.
  template <auto Kernel, bool HasPlugin = REACH_HAS_PLUGIN, class... Arguments>
  void launch(const grid& range, Arguments&&... arguments) {
    detail::launcher<Kernel, HasPlugin>::launch(handle(), detail::shape_for<Arguments...>(range),
                                                detail::unwrapped(std::forward<Arguments>(arguments))...);
  }

  /// Launches a lambda or functor, which each item calls with the arguments.
  template <bool HasPlugin = REACH_HAS_PLUGIN, class Callable, class... Arguments>
  void launch(const grid& range, const Callable& callable, const Arguments&... arguments) {
    static_assert(!std::is_function_v<Callable>, "launch a kernel function as launch<function>(range, arguments...)");
    launch<detail::invoke<Callable, std::decay_t<decltype(detail::unwrapped(arguments))>...>, HasPlugin>(
        range, callable, arguments...);
  }

  /// Launches a module's kernel. The arguments must have the kinds and sizes of its parameters.
  template <class... Arguments>
  void launch(const kernel& code, const grid& range, const Arguments&... arguments) {
    const reach_grid shape = detail::shape_for<Arguments...>(range);
    const reach_argument passed[] = {detail::argument_of(detail::unwrapped(arguments))..., {}};
    detail::check(reach_launch(handle(), code.handle(), &shape, passed, sizeof...(Arguments)));
  }

  /// Calls `callable(x)`, `callable(x, y)` or `callable(x, y, z)` for each item's global id.
  template <bool HasPlugin = REACH_HAS_PLUGIN, class Callable>
  void parallel_for(const grid& range, const Callable& callable) {
    launch<detail::for_each_item<Callable>, HasPlugin>(range, callable);
  }

  /// Copies `count` elements. Memory that is not a buffer's is finished with when this returns.
  template <class T>
  void copy(T* destination, const std::type_identity_t<T>* source, std::size_t count) {
    detail::check(reach_queue_copy(handle(), destination, source, count * sizeof(T)));
  }

  template <class T>
  void copy(buffer<T>& destination, const buffer<T>& source) {
    write(destination, source);
  }

  /// Overwrites a buffer with a contiguous range of the same size.
  template <class T, class Range>
  void write(buffer<T>& destination, const Range& source) {
    if (std::size(source) != destination.size())
      detail::raise(error("cannot copy " + std::to_string(std::size(source)) + " elements to a buffer of " +
                          std::to_string(destination.size())));
    copy(destination.data(), std::data(source), destination.size());
  }

  /// The buffer's elements. It waits, as `wait` does.
  template <class T>
  [[nodiscard]] std::vector<T> read(const buffer<T>& source) {
    if constexpr (std::is_same_v<T, bool>) { // std::vector<bool> has no array to copy into.
      std::vector<unsigned char> bytes(source.size());
      detail::check(reach_queue_copy(handle(), bytes.data(), source.data(), source.size()));
      wait();
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<T> elements(source.size());
      copy(elements.data(), source.data(), source.size());
      wait();
      return elements;
    }
  }

  template <class T>
  void fill(T* destination, const std::type_identity_t<T>& value, std::size_t count) {
    detail::check(reach_queue_fill(handle(), destination, &value, sizeof(T), count));
  }

  template <class T>
  void fill(buffer<T>& destination, const std::type_identity_t<T>& value) {
    fill(destination.data(), value, destination.size());
  }

  /// Calls `function()` on the host after earlier work and before later work. It must not queue work or wait. If it
  /// throws, the next `wait` does.
  template <class Function>
  void call(Function function) {
    struct job {
      Function function;
      detail::callback_failure* failure;
    };
    auto* queued = new job{std::move(function), callbacks_.get()};
    const auto run = [](void* context) {
      auto* started = static_cast<job*>(context);
      started->failure->run(started->function);
      delete started;
    };
    if (const reach_status status = reach_queue_call(handle(), run, queued); status != REACH_OK) {
      delete queued;
      detail::raise_last(status);
    }
  }

  /// The same, with copies of the arguments. `function` may be a module's host function.
  template <class Function, class First, class... Rest>
  void call(Function function, First first, Rest... rest) {
    call([=] { function(first, rest...); });
  }

  /// Calls `work()`, and records the launches, copies and fills that it puts on this queue instead of running them.
  template <class Work>
  [[nodiscard]] graph record_graph(Work&& work) {
    return graph(handle(), std::forward<Work>(work));
  }

  /// Queues the work of a graph that this queue recorded.
  void replay(const graph& recorded) { detail::check(reach_queue_replay(handle(), recorded.handle())); }

  /// An event that is done once everything queued so far is.
  [[nodiscard]] event record() { return event(handle()); }

  /// Makes later work on this queue wait for an event of any queue.
  void wait_for(const event& other) { detail::check(reach_queue_wait_for(handle(), other.handle())); }

  /// Waits for all queued work. Throws kernel_error if an item has failed since the last wait.
  void wait() {
    detail::check(reach_queue_wait(handle()));
    callbacks_.get()->rethrow();
  }

  /// The CUstream, hipStream_t or cl_command_queue. Work on it is in order with this queue's, and waits include it.
  template <class Stream = void*>
  [[nodiscard]] Stream native() {
    void* stream = nullptr;
    detail::check(reach_queue_native(handle(), &stream));
    return static_cast<Stream>(stream);
  }

  [[nodiscard]] reach_queue* handle() const noexcept { return handle_.get(); }

private:
  queue(reach::device on, void* stream)
      : callbacks_(detail::callback_failure::create), handle_(reach_queue_adopt, on.handle(), stream) {}

  detail::handle<detail::callback_failure, detail::callback_failure::destroy> callbacks_;
  detail::handle<reach_queue, reach_queue_destroy> handle_;
};

// NOLINTEND(readability-make-member-function-const)

} // namespace reach
