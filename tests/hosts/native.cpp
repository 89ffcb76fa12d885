// Reach's handles in the vendors' own calls, and theirs in Reach.
#include "support/device_test.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>

#include <array>
#include <memory>
#include <thread>

namespace {

using testing::Each;

[[reach::kernel]] void twice(int* values) { values[reach::global_id()] *= 2; }

/// What the tests do with a vendor's own library.
class vendor {
public:
  virtual ~vendor() = default;
  virtual void* create_context() = 0;
  virtual void* create_stream(void* context) = 0;
  virtual void fill(void* stream, int* values, int value, std::size_t count) = 0;
  virtual void finish(void* stream) = 0;
  virtual void destroy(void* stream) = 0;
};

class opencl final : public vendor {
public:
  explicit opencl(const reach_native_device& native) : device_(static_cast<cl_device_id>(native.device)) {}

  void* create_context() override { return clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr); }
  void* create_stream(void* context) override {
    return clCreateCommandQueueWithProperties(static_cast<cl_context>(context), device_, nullptr, nullptr);
  }
  void fill(void* stream, int* values, int value, std::size_t count) override {
    std::array<cl_platform_id, 1> platform{};
    clGetDeviceInfo(device_, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr);
    auto* enqueue = reinterpret_cast<decltype(&clEnqueueMemFillINTEL)>(
        clGetExtensionFunctionAddressForPlatform(platform[0], "clEnqueueMemFillINTEL"));
    EXPECT_EQ(enqueue(queue(stream), values, &value, sizeof value, count * sizeof value, 0, nullptr, nullptr), 0);
  }
  void finish(void* stream) override { EXPECT_EQ(clFinish(queue(stream)), 0); }
  void destroy(void* stream) override { EXPECT_EQ(clReleaseCommandQueue(queue(stream)), 0); }

private:
  static cl_command_queue queue(void* stream) { return static_cast<cl_command_queue>(stream); }
  cl_device_id device_;
};

/// The library is opened by name, so that the tests also start where it is missing.
class cuda final : public vendor {
public:
  explicit cuda(const reach_native_device& native) : ordinal_(native.ordinal) {}

  void* create_context() override {
    void* context = nullptr;
    call("cuCtxCreate_v2", &context, 0U, ordinal_);
    return context;
  }
  void* create_stream(void* context) override {
    void* stream = nullptr;
    call("cuCtxSetCurrent", context);
    call("cuStreamCreate", &stream, 1U);
    return stream;
  }
  void fill(void* stream, int* values, int value, std::size_t count) override {
    call("cuMemsetD32Async", values, value, count, stream);
  }
  void finish(void* stream) override { call("cuStreamSynchronize", stream); }
  void destroy(void* stream) override { call("cuStreamDestroy_v2", stream); }

private:
  template <class... Arguments>
  static void call(const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
    EXPECT_EQ(function(arguments...), 0) << name;
  }
  int ordinal_;
};

class native_handles : public device_test {
protected:
  void SetUp() override {
    if (GetParam().starts_with("opencl"))
      library = std::make_unique<opencl>(q.device().native());
    else if (GetParam().starts_with("cuda"))
      library = std::make_unique<cuda>(q.device().native());
    else
      GTEST_SKIP() << "these tests call only CUDA and OpenCL";
  }

  /// Takes turns between the vendor's work and Reach's.
  void expect_in_order(reach::queue& on, void* stream) {
    reach::buffer<int> values(on, count, reach::memory::pinned);
    library->fill(stream, values.data(), 21, count);
    on.launch<twice>(count, values.data());
    EXPECT_THAT(on.read(values), Each(42));
    library->fill(stream, values.data(), 5, count);
    on.wait();
    EXPECT_EQ(values.data()[count - 1], 5);
  }

  static constexpr std::size_t count = 1 << 18;
  std::unique_ptr<vendor> library;
};
INSTANTIATE_TEST_SUITE_P(, native_handles, testing::ValuesIn(tested_devices()), test_name_of_device);

TEST_P(native_handles, a_queues_stream_takes_the_vendors_work) { expect_in_order(q, q.native()); }

TEST_P(native_handles, an_adopted_stream_outlives_its_queue) {
  void* stream = library->create_stream(q.device().native().context);
  {
    reach::queue adopted = reach::queue::adopt(q.device(), stream);
    EXPECT_EQ(adopted.native(), stream);
    expect_in_order(adopted, stream);
  }
  library->finish(stream);
  library->destroy(stream);
}

TEST_P(native_handles, an_adopted_context_is_a_device_of_its_own) {
  EXPECT_EQ(q.device().adopt(q.device().native().context), q.device());
  void* context = library->create_context();
  void* stream = library->create_stream(context);
  EXPECT_THAT([&] { reach::queue::adopt(q.device(), stream); }, refuses("another context"));
  const reach::device adopted = q.device().adopt(context);
  EXPECT_EQ(q.device().adopt(context), adopted);
  EXPECT_EQ(adopted.native().context, context);
  {
    reach::queue there = reach::queue::adopt(adopted, stream);
    expect_in_order(there, stream);
    reach::buffer<int> theirs(there, 3), ours(q, std::vector(3, 4));
    q.copy(theirs, ours);
    there.wait_for(q.record());
    there.launch<twice>(3, theirs.data());
    EXPECT_THAT(there.read(theirs), Each(8));
  }
  library->destroy(stream);
}

TEST_P(native_handles, a_vendors_stream_waits_for_an_event) {
  void* stream = library->create_stream(q.device().native().context);
  reach::buffer<int> values(q, count);
  q.call([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  q.fill(values, 1);
  q.record().precede(stream);
  library->fill(stream, values.data(), 2, count);
  library->finish(stream);
  q.device().wait();
  EXPECT_THAT(q.read(values), Each(2));
  library->destroy(stream);
}

TEST(host, has_no_native_handles) {
  reach::queue q("host");
  EXPECT_THAT([&] { return q.native(); }, refuses("the host has no native streams"));
  EXPECT_THAT([&] { return q.device().native(); }, refuses("the host has no native handles"));
  EXPECT_THAT([&] { reach::queue::adopt(q.device(), nullptr); }, refuses("the host has no native streams"));
}

} // namespace
