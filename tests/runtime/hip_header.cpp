#include "drivers/hip/symbols.hpp"
#include "runtime/vendor_headers.hpp"

#include <reach/reach.hpp>

#define __HIP_PLATFORM_AMD__          // NOLINT(bugprone-reserved-identifier): HIP's own name.
#define __HIP_DISABLE_CPP_FUNCTIONS__ // NOLINT(bugprone-reserved-identifier)
#include <gmock/gmock.h>
#include <hip/hip_runtime_api.h>

using namespace reach::drivers::hip;

// These are also overloaded by templates.
#define hipMalloc static_cast<hipError_t (&)(void**, size_t)>(hipMalloc)
#define hipHostMalloc static_cast<hipError_t (&)(void**, size_t, unsigned)>(hipHostMalloc)
#define hipMallocManaged static_cast<hipError_t (&)(void**, size_t, unsigned)>(hipMallocManaged)
REACH_HIP_SYMBOLS(CHECK_SYMBOL)
REACH_HIP_GRAPH_SYMBOLS(CHECK_SYMBOL)

static_assert(sizeof(device_record) >= sizeof(hipDeviceProp_t));
static_assert(offsetof(device_record, memory_bytes) == offsetof(hipDeviceProp_t, totalGlobalMem));
static_assert(offsetof(device_record, local_bytes) == offsetof(hipDeviceProp_t, sharedMemPerBlock));
static_assert(offsetof(device_record, max_group_items) == offsetof(hipDeviceProp_t, maxThreadsPerBlock));
static_assert(offsetof(device_record, max_group_size) == offsetof(hipDeviceProp_t, maxThreadsDim));
static_assert(offsetof(device_record, max_groups) == offsetof(hipDeviceProp_t, maxGridSize));
static_assert(offsetof(device_record, compute_units) == offsetof(hipDeviceProp_t, multiProcessorCount));
static_assert(offsetof(device_record, architecture) == offsetof(hipDeviceProp_t, gcnArchName));
static_assert(sizeof(pointer_record) == sizeof(hipPointerAttribute_t));
static_assert(offsetof(pointer_record, device_address) == offsetof(hipPointerAttribute_t, devicePointer));

TEST(hip, constants_match_the_header){REACH_HIP_CONSTANTS(CHECK_CONSTANT)}

TEST(hip, the_library_has_every_symbol) {
  try {
    EXPECT_EQ(reach::device("hip").id(), "hip:0");
  } catch (const reach::error& problem) {
    // With no GPU, the first complaint comes from a call and not from loading.
    EXPECT_THAT(problem.what(), testing::ContainsRegex("hip[A-Za-z]+ failed: hipError|has no devices"));
  }
}
