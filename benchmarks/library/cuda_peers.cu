// Straightforward CUDA with run-time 64-bit extents, and Thrust or CUB where they have the algorithm.
#include "peers.hpp"

#include <cub/cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cstdint>
#include <stdexcept>

namespace {

using std::size_t;
using std::uint8_t;

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

constexpr size_t scratch_bytes = size_t{3} << 30;
void* scratch() {
  static void* memory = nullptr;
  if (memory == nullptr)
    check(cudaMalloc(&memory, scratch_bytes));
  return memory;
}

template <class Body>
__global__ void each_item(size_t count, Body body) {
  if (const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count)
    body(i);
}
template <class Body>
void launch(size_t count, Body body) {
  each_item<<<(count + 255) / 256, 256>>>(count, body);
}

template <class Body>
__global__ void each_cell(size_t width, size_t height, Body body) {
  const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t y = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    body(size_t{blockIdx.z}, y, x);
}
template <class Body>
void launch(size_t depth, size_t height, size_t width, Body body) {
  each_cell<<<dim3((width + 31) / 32, (height + 7) / 8, depth), dim3(32, 8)>>>(width, height, body);
}

__global__ void transpose_tiles(const float* in, float* out, size_t rows, size_t columns) {
  __shared__ float tile[32][33];
  const size_t plane = blockIdx.z * rows * columns, r0 = size_t{blockIdx.y} * 32, c0 = size_t{blockIdx.x} * 32;
  for (unsigned r = threadIdx.y; r < 32; r += 8)
    if (r0 + r < rows && c0 + threadIdx.x < columns)
      tile[r][threadIdx.x] = in[plane + (r0 + r) * columns + c0 + threadIdx.x];
  __syncthreads();
  for (unsigned c = threadIdx.y; c < 32; c += 8)
    if (c0 + c < columns && r0 + threadIdx.x < rows)
      out[plane + (c0 + c) * rows + r0 + threadIdx.x] = tile[threadIdx.x][c];
}

__global__ void scan_blocks(const int* in, int* out, int* totals, size_t count) {
  __shared__ int values[1024];
  const size_t i = size_t{blockIdx.x} * 1024 + threadIdx.x;
  values[threadIdx.x] = i < count ? in[i] : 0;
  for (unsigned step = 1; step < 1024; step *= 2) {
    __syncthreads();
    const int earlier = threadIdx.x >= step ? values[threadIdx.x - step] : 0;
    __syncthreads();
    values[threadIdx.x] += earlier;
  }
  if (i < count)
    out[i] = values[threadIdx.x];
  if (threadIdx.x == 1023)
    totals[blockIdx.x] = values[1023];
}

void scan(const int* in, int* out, size_t count, int* totals) {
  const size_t blocks = (count + 1023) / 1024;
  scan_blocks<<<blocks, 1024>>>(in, out, totals, count);
  if (blocks > 1) {
    scan(totals, totals, blocks, totals + blocks);
    launch(count - 1024, [=] __device__(size_t i) { out[i + 1024] += totals[i / 1024]; });
  }
}

__global__ void count_bytes(const uint8_t* in, size_t count, unsigned* out) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = size_t{blockIdx.x} * 256 + threadIdx.x; i < count; i += size_t{gridDim.x} * 256)
    atomicAdd(&bins[in[i]], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

/// Sums columns in `slices` interleaved sets of rows, and then those sums.
void column_sums(const float* a, float* out, size_t rows, size_t columns) {
  const size_t slices = columns < 1024 && rows > 1024 ? std::min(rows / 32, 270336 / columns) : 1;
  float* sums = slices == 1 ? out : (a == scratch() ? const_cast<float*>(a) : static_cast<float*>(scratch()));
  launch(slices * columns, [=] __device__(size_t first) {
    float sum = 0;
    for (size_t i = first; i < rows * columns; i += slices * columns)
      sum += a[i];
    sums[first] = sum;
  });
  if (slices != 1)
    column_sums(sums, out, slices, columns);
}

} // namespace

const char* const peer_device = "cuda";

void copy_bytes(void* to, const void* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
}
void wait_for_peers() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

bool run_plain(const problem& p) {
  const size_t x = p.x, y = p.y, z = p.z;
  const auto *a = static_cast<const float*>(p.a), *b = static_cast<const float*>(p.b);
  auto* out = static_cast<float*>(p.out);
  switch (p.kind) {
  case workload::triad:
    launch(z, [=] __device__(size_t i) { out[i] = a[i] + 3 * b[i]; });
    break;
  case workload::saturate:
    launch(z, [a = static_cast<const uint8_t*>(p.a), b = static_cast<const uint8_t*>(p.b),
               out = static_cast<uint8_t*>(p.out)] __device__(size_t i) { out[i] = min(a[i] + b[i], 255); });
    break;
  case workload::transpose:
    transpose_tiles<<<dim3((z + 31) / 32, (y + 31) / 32, x), dim3(32, 8)>>>(a, out, y, z);
    break;
  case workload::cosine:
    launch(1, y, z, [=] __device__(size_t, size_t i, size_t j) { out[i * z + j] = 3 * cosf(a[2 * i * z + j]) + b[j]; });
    break;
  case workload::row_sums:
    launch(y, [=] __device__(size_t i) {
      float sum = 0;
      for (size_t j = 0; j < z; ++j)
        sum += a[i * z + j];
      out[i] = sum;
    });
    break;
  case workload::column_sums:
    column_sums(a, out, y, z);
    break;
  case workload::stencil:
    launch(x - 2, y - 2, z - 2, [=] __device__(size_t i, size_t j, size_t k) {
      const float* c = a + ((i + 1) * y + j + 1) * z + k + 1;
      out[(i * (y - 2) + j) * (z - 2) + k] = *(c - y * z) + c[y * z] + *(c - z) + c[z] + c[-1] + c[1] - 6 * *c;
    });
    break;
  case workload::convolve:
    launch(1, y - taps + 1, z - taps + 1, [=, weights = p.weights] __device__(size_t, size_t i, size_t j) {
      float sum = 0;
      for (int r = 0; r < taps; ++r)
        for (int c = 0; c < taps; ++c)
          sum += weights.at[r][c] * a[(i + r) * z + j + c];
      out[i * (z - taps + 1) + j] = sum;
    });
    break;
  case workload::matmul:
    launch(x * z * z, [=] __device__(size_t i) {
      float sum = 0;
      for (size_t k = 0; k < z; ++k)
        sum += a[i / z * z + k] * b[i / (z * z) * z * z + k * z + i % z];
      out[i] = sum;
    });
    break;
  case workload::sum:
    column_sums(a, out, z, 1);
    break;
  case workload::scan:
    scan(static_cast<const int*>(p.a), static_cast<int*>(p.out), z, static_cast<int*>(scratch()));
    break;
  case workload::histogram:
    check(cudaMemsetAsync(out, 0, 256 * sizeof(unsigned)));
    count_bytes<<<2048, 256>>>(static_cast<const uint8_t*>(p.a), z, static_cast<unsigned*>(p.out));
    break;
  case workload::sort:
    return false;
  }
  return true;
}

bool run_library(const problem& p) {
  const size_t x = p.x, y = p.y, z = p.z;
  const auto *a = static_cast<const float*>(p.a), *b = static_cast<const float*>(p.b);
  const auto* bytes = static_cast<const uint8_t*>(p.a);
  auto* out = static_cast<float*>(p.out);
  const auto policy = thrust::cuda::par_nosync;
  const thrust::counting_iterator<size_t> index(0);
  size_t room = scratch_bytes;
  switch (p.kind) {
  case workload::triad:
    thrust::transform(
        policy, a, a + z, b, out,
        cuda::proclaim_copyable_arguments([] __host__ __device__(float l, float r) { return l + 3 * r; }));
    break;
  case workload::saturate:
    thrust::transform(policy, bytes, bytes + z, static_cast<const uint8_t*>(p.b), static_cast<uint8_t*>(p.out),
                      cuda::proclaim_copyable_arguments([] __host__ __device__(uint8_t l, uint8_t r) -> uint8_t {
                        return l + r < 255 ? l + r : 255;
                      }));
    break;
  case workload::transpose:
    thrust::transform(policy, index, index + x * y * z, out,
                      [=] __host__ __device__(size_t i) { return a[i / (y * z) * y * z + i % y * z + i / y % z]; });
    break;
  case workload::cosine:
    thrust::transform(policy, index, index + y * z, out,
                      [=] __host__ __device__(size_t i) { return 3 * cosf(a[i / z * 2 * z + i % z]) + b[i % z]; });
    break;
  case workload::row_sums:
    // A segmented reduction gives each row a block, which is far slower for short rows.
    thrust::transform(policy, index, index + y, out, [=] __host__ __device__(size_t i) {
      return thrust::reduce(thrust::seq, a + i * z, a + (i + 1) * z);
    });
    break;
  case workload::sum:
    check(cub::DeviceReduce::Sum(scratch(), room, a, out, z));
    break;
  case workload::scan:
    check(cub::DeviceScan::InclusiveSum(scratch(), room, static_cast<const int*>(p.a), static_cast<int*>(p.out),
                                        static_cast<int>(z)));
    break;
  case workload::histogram:
    check(cub::DeviceHistogram::HistogramEven(scratch(), room, bytes, static_cast<unsigned*>(p.out), 257, 0, 256,
                                              static_cast<int>(z)));
    break;
  case workload::sort: // Both sort a copy, as Reach sorts in place.
    copy_bytes(out, a, z * sizeof(unsigned));
    {
      cub::DoubleBuffer<unsigned> keys(static_cast<unsigned*>(p.out), static_cast<unsigned*>(scratch()));
      room /= 2;
      check(cub::DeviceRadixSort::SortKeys(static_cast<char*>(scratch()) + room, room, keys, static_cast<int>(z)));
      if (keys.Current() != p.out)
        copy_bytes(out, keys.Current(), z * sizeof(unsigned));
    }
    break;
  default:
    return false;
  }
  return true;
}
