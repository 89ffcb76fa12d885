// OpenCL devices that take SPIR-V and have unified shared memory.
#include "core/driver.hpp"
#include "drivers/opencl/symbols.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace reach::drivers::opencl {
namespace {

template <class Object>
using owned = std::unique_ptr<std::remove_pointer_t<Object>, cl_int (*)(Object)>;

/// What the objects of one device share.
struct connection {
  platform_symbols api;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  bool can_round_correctly = false;

  [[nodiscard]] bool knows(const void* address) const {
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL;
    api.clGetMemAllocInfoINTEL(context, address, CL_MEM_ALLOC_TYPE_INTEL, sizeof type, &type, nullptr);
    return type != CL_MEM_TYPE_UNKNOWN_INTEL;
  }
};

/// Makes one of OpenCL's two-step queries, for a size and then for the list.
template <class Element, class Size = std::size_t, class Query>
std::vector<Element> query_list(const Query& query) {
  Size count = 0;
  if (query(Size{0}, static_cast<Element*>(nullptr), &count) != CL_SUCCESS)
    return {};
  std::vector<Element> list(count);
  query(count, list.data(), static_cast<Size*>(nullptr));
  return list;
}

template <class Query>
std::string query_text(const Query& query) {
  std::vector<char> text = query_list<char>(query);
  text.push_back('\0');
  return text.data();
}

std::string device_text(const symbols& api, cl_device_id device, cl_device_info what) {
  return query_text([&](auto... result) { return api.clGetDeviceInfo(device, what, result...); });
}

template <class T>
T device_value(const symbols& api, cl_device_id device, cl_device_info what) {
  T value{};
  REACH_OPENCL_CALL(api, clGetDeviceInfo, device, what, sizeof value, &value, nullptr);
  return value;
}

class program final : public core::program {
public:
  program(const connection& to, const format::kernel& kernel, const format::image& image)
      : api_(to.api),
        program_(REACH_OPENCL_CREATE(api_, clCreateProgramWithIL, to.context, image.code.data(), image.code.size()),
                 api_.clReleaseProgram),
        kernel_(nullptr, api_.clReleaseKernel), static_local_bytes_(kernel.local_bytes) {
    const char* options =
        to.can_round_correctly ? "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt" : "-cl-std=CL3.0";
    if (const cl_int code = api_.clBuildProgram(program_.get(), 1, &to.device, options, nullptr, nullptr))
      core::fail("clBuildProgram failed with OpenCL error ", code, " for kernel ", kernel.signature.name, ": ",
                 query_text([&](auto... result) {
                   return api_.clGetProgramBuildInfo(program_.get(), to.device, CL_PROGRAM_BUILD_LOG, result...);
                 }));
    kernel_.reset(REACH_OPENCL_CREATE(api_, clCreateKernel, program_.get(), kernel.signature.symbol.c_str()));
    const cl_bool yes = CL_TRUE;
    for (const cl_kernel_exec_info memory :
         {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
          CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL})
      REACH_OPENCL_CALL(api_, clSetKernelExecInfo, kernel_.get(), memory, sizeof yes, &yes);
    REACH_OPENCL_CALL(api_, clGetKernelWorkGroupInfo, kernel_.get(), to.device, CL_KERNEL_WORK_GROUP_SIZE,
                      sizeof max_group_items_, &max_group_items_, nullptr);
  }

  [[nodiscard]] std::uint32_t max_group_items() const override { return static_cast<std::uint32_t>(max_group_items_); }

  void launch(cl_command_queue queue, const abi::launch_header& header, std::size_t bytes, const core::size3& groups) {
    core::size3 local{};
    core::size3 global{};
    for (unsigned d = 0; d < abi::dimensions; ++d) {
      local[d] = header.local_size[d];
      global[d] = local[d] * groups[d];
    }
    const std::size_t local_bytes = static_local_bytes_ + abi::reserved_spirv_local_bytes + header.launch_local_bytes;
    const std::scoped_lock lock(mutex_); // The arguments are the kernel object's state.
    REACH_OPENCL_CALL(api_, clSetKernelArg, kernel_.get(), 0, bytes, &header);
    REACH_OPENCL_CALL(api_, clSetKernelArg, kernel_.get(), 1, local_bytes, nullptr);
    REACH_OPENCL_CALL(api_, clEnqueueNDRangeKernel, queue, kernel_.get(), abi::dimensions, nullptr, global.data(),
                      local.data(), 0, nullptr, nullptr);
  }

private:
  const symbols& api_;
  owned<cl_program> program_;
  owned<cl_kernel> kernel_;
  std::size_t static_local_bytes_;
  std::size_t max_group_items_ = 0;
  std::mutex mutex_;
};

class marker final : public core::marker {
public:
  marker(const symbols& api, cl_command_queue queue) : api_(api) {
    REACH_OPENCL_CALL(api, clEnqueueMarkerWithWaitList, queue, 0, nullptr, &event_);
    api.clFlush(queue);
  }
  marker(const marker&) = delete;
  marker& operator=(const marker&) = delete;
  ~marker() override { api_.clReleaseEvent(event_); }

  void wait() override { REACH_OPENCL_CALL(api_, clWaitForEvents, 1, &event_); }

  bool is_done() override {
    cl_int status = CL_COMPLETE;
    REACH_OPENCL_CALL(api_, clGetEventInfo, event_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status <= CL_COMPLETE;
  }

  double seconds_since(core::marker& start) override {
    return static_cast<double>(nanoseconds() - static_cast<marker&>(start).nanoseconds()) * 1e-9;
  }

  [[nodiscard]] const cl_event& event() const { return event_; }

private:
  [[nodiscard]] std::int64_t nanoseconds() const {
    cl_ulong time = 0;
    REACH_OPENCL_CALL(api_, clGetEventProfilingInfo, event_, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr);
    return static_cast<std::int64_t>(time);
  }

  const symbols& api_;
  cl_event event_ = nullptr;
};

class stream final : public core::stream {
public:
  explicit stream(const connection& to)
      : to_(to),
        queue_(REACH_OPENCL_CREATE(to.api, clCreateCommandQueueWithProperties, to.context, to.device, profiled.data()),
               to.api.clReleaseCommandQueue) {}

  stream(const connection& to, cl_command_queue adopted) : to_(to), queue_(nullptr, to.api.clReleaseCommandQueue) {
    const auto ask = [&]<class T>(cl_command_queue_info what, T value) {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): the answer can be a pointer.
      REACH_OPENCL_CALL(to.api, clGetCommandQueueInfo, adopted, what, sizeof value, static_cast<void*>(&value),
                        nullptr);
      return value;
    };
    if (ask(CL_QUEUE_DEVICE, cl_device_id{}) != to.device)
      core::fail("the command queue is of another device");
    if (ask(CL_QUEUE_CONTEXT, cl_context{}) != to.context)
      core::fail("the command queue is of another context; adopt that context first");
    if ((ask(CL_QUEUE_PROPERTIES, cl_command_queue_properties{}) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
      core::fail("the command queue is out of order, and Reach needs one that is in order");
    REACH_OPENCL_CALL(to.api, clRetainCommandQueue, adopted);
    queue_.reset(adopted);
  }

  [[nodiscard]] void* native() const override { return queue_.get(); }

  void launch(core::program& code, const abi::launch_header& header, std::size_t bytes,
              const core::size3& groups) override {
    static_cast<program&>(code).launch(queue_.get(), header, bytes, groups);
    to_.api.clFlush(queue_.get());
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    const cl_bool blocking = to_.knows(source) ? CL_FALSE : CL_TRUE;
    REACH_OPENCL_CALL(to_.api, clEnqueueMemcpyINTEL, queue_.get(), blocking, destination, source, bytes, 0, nullptr,
                      nullptr);
  }

  void fill(void* destination, std::span<const std::byte> pattern, std::size_t count) override {
    REACH_OPENCL_CALL(to_.api, clEnqueueMemFillINTEL, queue_.get(), destination, pattern.data(), pattern.size(),
                      pattern.size() * count, 0, nullptr, nullptr);
  }

  /// An event's callback does not hold up the queue, so later work waits for an event that the callback completes.
  void call(void (*function)(void*), void* context) override {
    struct job {
      const symbols& api;
      void (*function)(void*);
      void* context;
      owned<cl_event> finished;
    };
    const marker before(to_.api, queue_.get());
    cl_event finished = REACH_OPENCL_CREATE(to_.api, clCreateUserEvent, to_.context);
    auto queued = std::make_unique<job>(to_.api, function, context, owned<cl_event>(finished, to_.api.clReleaseEvent));
    const auto run = [](cl_event /*event*/, cl_int /*status*/, void* data) {
      const std::unique_ptr<job> started(static_cast<job*>(data));
      started->function(started->context);
      started->api.clSetUserEventStatus(started->finished.get(), CL_COMPLETE);
    };
    REACH_OPENCL_CALL(to_.api, clEnqueueBarrierWithWaitList, queue_.get(), 1, &finished, nullptr);
    if (const cl_int code = to_.api.clSetEventCallback(before.event(), CL_COMPLETE, run, queued.get())) {
      to_.api.clSetUserEventStatus(finished, CL_COMPLETE);
      check("clSetEventCallback", code);
    }
    std::ignore = queued.release();
  }

  std::unique_ptr<core::marker> record() override { return std::make_unique<marker>(to_.api, queue_.get()); }

  void wait_for(core::marker& other) override {
    REACH_OPENCL_CALL(to_.api, clEnqueueBarrierWithWaitList, queue_.get(), 1, &static_cast<marker&>(other).event(),
                      nullptr);
  }

  void synchronize() override { REACH_OPENCL_CALL(to_.api, clFinish, queue_.get()); }

private:
  static constexpr std::array<cl_queue_properties, 3> profiled{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};

  const connection& to_;
  owned<cl_command_queue> queue_;
};

class backend final : public core::backend {
public:
  backend(const symbols& api, cl_platform_id platform, cl_device_id device)
      : to_{{api, platform}, device}, platform_(platform) {
    to_.can_round_correctly = (device_value<cl_device_fp_config>(api, device, CL_DEVICE_SINGLE_FP_CONFIG) &
                               CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    properties_.name = device_text(api, device, CL_DEVICE_NAME) + ", " + device_text(api, device, CL_DEVICE_VENDOR) +
                       ", " + device_text(api, device, CL_DEVICE_VERSION);
    properties_.image_kind = format::image_kind::spirv;
    properties_.targets = {"spirv"};
    properties_.is_gpu = (device_value<cl_device_type>(api, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    properties_.compute_units = device_value<cl_uint>(api, device, CL_DEVICE_MAX_COMPUTE_UNITS);
    properties_.max_group_items = static_cast<std::uint32_t>(std::min<std::size_t>(
        device_value<std::size_t>(api, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), abi::max_group_items));
    properties_.max_group_size = device_value<core::size3>(api, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    for (unsigned d = 0; d < abi::dimensions; ++d) {
      properties_.max_group_size[d] =
          std::min<std::uint64_t>(properties_.max_group_size[d], properties_.max_group_items);
      // Some implementations count a launch's groups or items in 32 bits.
      properties_.max_groups[d] = std::numeric_limits<std::int32_t>::max() / abi::max_group_items;
    }
    properties_.local_bytes =
        device_value<cl_ulong>(api, device, CL_DEVICE_LOCAL_MEM_SIZE) - abi::reserved_spirv_local_bytes;
    properties_.memory_bytes = device_value<cl_ulong>(api, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  }

  [[nodiscard]] const core::device_properties& properties() const override { return properties_; }

  void* allocate(reach_memory memory, std::size_t bytes) override {
    // An implementation need only align to its largest type, of 128 bytes.
    cl_int code = CL_SUCCESS;
    void* block = nullptr;
    const std::size_t padded = bytes + alignment;
    if (memory == REACH_MEMORY_DEVICE)
      block = to_.api.clDeviceMemAllocINTEL(to_.context, to_.device, nullptr, padded, 0, &code);
    else if (memory == REACH_MEMORY_PINNED)
      block = to_.api.clHostMemAllocINTEL(to_.context, nullptr, padded, 0, &code);
    else
      block = to_.api.clSharedMemAllocINTEL(to_.context, to_.device, nullptr, padded, 0, &code);
    if (code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE ||
        code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
      return nullptr;
    check("allocating unified shared memory", code);
    std::size_t room = padded;
    return std::align(alignment, bytes, block, room);
  }

  void release(reach_memory /*memory*/, void* block, std::size_t /*bytes*/) noexcept override {
    void* base = nullptr;
    to_.api.clGetMemAllocInfoINTEL(to_.context, block, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base,
                                   static_cast<void*>(&base), nullptr);
    to_.api.clMemBlockingFreeINTEL(to_.context, base);
  }

  bool can_access(const void* address) override { return open().knows(address); }

  std::unique_ptr<core::stream> open_stream() override { return std::make_unique<stream>(open()); }

  std::unique_ptr<core::program> load(const format::kernel& kernel, const format::image& image,
                                      std::span<void* const> /*symbols*/) override {
    auto loaded = std::make_unique<program>(to_, kernel, image);
    // Building starts parts of the implementation that register exit handlers of their own.
    std::call_once(built_, os::watch_exit);
    return loaded;
  }

  reach_native_device native() override { return {-1, to_.device, open().context}; }

  std::unique_ptr<core::backend> adopt_context(void* context) override {
    auto* adopted = static_cast<cl_context>(context);
    const auto devices = query_list<cl_device_id>([&](std::size_t count, cl_device_id* list, std::size_t* found) {
      const cl_int code = to_.api.clGetContextInfo(adopted, CL_CONTEXT_DEVICES, count * sizeof(cl_device_id),
                                                   static_cast<void*>(list), found);
      if (found != nullptr)
        *found /= sizeof(cl_device_id);
      return code;
    });
    if (std::ranges::count(devices, to_.device) == 0)
      core::fail("cannot adopt the context: it does not have this device");
    auto made = std::make_unique<backend>(to_.api, platform_, to_.device);
    REACH_OPENCL_CALL(to_.api, clRetainContext, adopted);
    std::call_once(made->opened_, [&] { made->to_.context = adopted; });
    return made;
  }

  std::unique_ptr<core::stream> adopt_stream(void* native) override {
    return std::make_unique<stream>(open(), static_cast<cl_command_queue>(native));
  }

private:
  const connection& open() {
    std::call_once(opened_, [&] {
      to_.context = REACH_OPENCL_CREATE(to_.api, clCreateContext, nullptr, 1U, &to_.device, nullptr, nullptr);
      os::watch_exit();
    });
    return to_;
  }

  connection to_;
  cl_platform_id platform_;
  core::device_properties properties_;
  std::once_flag opened_;
  std::once_flag built_;
};

void check_suitable(const symbols& api, cl_device_id device) {
  if (device_text(api, device, CL_DEVICE_IL_VERSION).find("SPIR-V") == std::string::npos)
    core::fail("it does not take SPIR-V");
  if (device_text(api, device, CL_DEVICE_EXTENSIONS).find("cl_intel_unified_shared_memory") == std::string::npos)
    core::fail("it lacks cl_intel_unified_shared_memory");
}

} // namespace
} // namespace reach::drivers::opencl

reach::core::discovery reach::drivers::discover_opencl() {
  using namespace opencl;
  const symbols api;
  core::discovery found;
  for (cl_platform_id platform : query_list<cl_platform_id, cl_uint>(api.clGetPlatformIDs)) {
    const auto devices = query_list<cl_device_id, cl_uint>(
        [&](auto... result) { return api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, result...); });
    for (cl_device_id device : devices) {
      try {
        check_suitable(api, device);
        found.devices.push_back(std::make_unique<backend>(api, platform, device));
      } catch (const core::error& problem) {
        found.skipped.push_back({device_text(api, device, CL_DEVICE_NAME), problem.what()});
      }
    }
  }
  return found;
}
