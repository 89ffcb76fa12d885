// The loops that someone would write by hand with OpenMP.
#include "peers.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

namespace {

using std::size_t;
using std::uint8_t;

void parallel(size_t count, auto body) {
#pragma omp parallel for firstprivate(body)
  for (size_t i = 0; i < count; ++i)
    body(i);
}

/// Calls `body(thread, first, end)` for each thread's share.
void in_shares(size_t count, auto body) {
  const size_t threads = omp_get_max_threads();
  parallel(threads, [=](size_t t) { body(t, count * t / threads, count * (t + 1) / threads); });
}

float sum_of(const float* values, size_t count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < count; ++i)
    sum += values[i];
  return sum;
}

/// Each thread adds into its own `width` totals.
template <class T>
void accumulate(size_t count, T* out, size_t width, auto add) {
  std::fill_n(out, width, T());
  in_shares(count, [=](size_t /*thread*/, size_t first, size_t end) {
    std::vector<T> own(width);
    add(own.data(), first, end);
#pragma omp critical
    std::transform(own.begin(), own.end(), out, out, std::plus());
  });
}

void scan(const int* in, int* out, size_t count) {
  std::vector<int> totals(omp_get_max_threads());
  in_shares(count, [&](size_t t, size_t first, size_t end) { totals[t] = std::reduce(in + first, in + end); });
  in_shares(count, [&](size_t t, size_t first, size_t end) {
    std::inclusive_scan(in + first, in + end, out + first, std::plus(),
                        std::reduce(totals.begin(), totals.begin() + t));
  });
}

} // namespace

const char* const peer_device = "host";

void copy_bytes(void* to, const void* from, size_t bytes) {
  in_shares(bytes, [=](size_t /*thread*/, size_t first, size_t end) {
    std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, end - first);
  });
}
void wait_for_peers() {}

bool run_plain(const problem& p) {
  const size_t x = p.x, y = p.y, z = p.z;
  const auto *a = static_cast<const float*>(p.a), *b = static_cast<const float*>(p.b);
  const auto* bytes = static_cast<const uint8_t*>(p.a);
  auto* out = static_cast<float*>(p.out);
  switch (p.kind) {
  case workload::triad:
    parallel(z, [=](size_t i) { out[i] = a[i] + (3 * b[i]); });
    break;
  case workload::saturate:
    parallel(z, [bytes, more = static_cast<const uint8_t*>(p.b), to = static_cast<uint8_t*>(p.out)](size_t i) {
      to[i] = std::min(bytes[i] + more[i], 255);
    });
    break;
  case workload::transpose:
    parallel(x * ((z + 31) / 32), [=](size_t task) {
      const size_t plane = task % x * y * z, first = task / x * 32;
      for (size_t top = 0; top < y; top += 32)
        for (size_t c = first; c < std::min(first + 32, z); ++c)
          for (size_t r = top; r < std::min(top + 32, y); ++r)
            out[plane + (c * y) + r] = a[plane + (r * z) + c];
    });
    break;
  case workload::cosine:
    parallel(y, [=](size_t i) {
      for (size_t j = 0; j < z; ++j)
        out[(i * z) + j] = (3 * std::cos(a[(2 * i * z) + j])) + b[j];
    });
    break;
  case workload::row_sums:
    parallel(y, [=](size_t i) { out[i] = sum_of(a + (i * z), z); });
    break;
  case workload::column_sums:
    accumulate(y, out, z, [=](float* sums, size_t first, size_t end) {
      for (size_t i = first; i < end; ++i)
        for (size_t j = 0; j < z; ++j)
          sums[j] += a[(i * z) + j];
    });
    break;
  case workload::stencil:
    parallel((x - 2) * (y - 2), [=](size_t line) {
      const float* c = a + ((((line / (y - 2) + 1) * y) + (line % (y - 2)) + 1) * z) + 1;
      for (size_t k = 0; k < z - 2; ++k, ++c)
        out[(line * (z - 2)) + k] = *(c - (y * z)) + c[y * z] + *(c - z) + c[z] + c[-1] + c[1] - (6 * *c);
    });
    break;
  case workload::convolve:
    parallel(y - taps + 1, [=, weights = p.weights](size_t i) {
#pragma omp simd
      for (size_t j = 0; j < z - taps + 1; ++j) {
        float sum = 0;
        for (int r = 0; r < taps; ++r)
          for (int c = 0; c < taps; ++c)
            sum += weights.at[r][c] * a[((i + r) * z) + j + c];
        out[(i * (z - taps + 1)) + j] = sum;
      }
    });
    break;
  case workload::matmul:
    parallel(x, [=](size_t m) {
      for (size_t i = m * z; i < (m + 1) * z; ++i)
        for (size_t j = 0; j < z; ++j) {
          float sum = 0;
          for (size_t k = 0; k < z; ++k)
            sum += a[(i * z) + k] * b[(((m * z) + k) * z) + j];
          out[(i * z) + j] = sum;
        }
    });
    break;
  case workload::sum:
    accumulate(z, out, 1, [=](float* sum, size_t first, size_t end) { *sum = sum_of(a + first, end - first); });
    break;
  case workload::scan:
    scan(static_cast<const int*>(p.a), static_cast<int*>(p.out), z);
    break;
  case workload::histogram:
    accumulate(z, static_cast<unsigned*>(p.out), 256, [=](unsigned* bins, size_t first, size_t end) {
      for (size_t i = first; i < end; ++i)
        ++bins[bytes[i]];
    });
    break;
  case workload::sort:
    return false;
  }
  return true;
}

bool run_library(const problem& p) {
  if (p.kind != workload::sort)
    return false;
  copy_bytes(p.out, p.a, p.z * sizeof(unsigned));
  std::sort(static_cast<unsigned*>(p.out), static_cast<unsigned*>(p.out) + p.z);
  return true;
}
