// The workloads as other tools' users would write them. A program links the OpenMP peers or the CUDA ones.
#pragma once

#include <cstddef>

enum class workload {
  triad,
  saturate,
  transpose,
  cosine,
  row_sums,
  column_sums,
  stencil,
  convolve,
  matmul,
  sum,
  scan,
  histogram,
  sort
};

inline constexpr int taps = 7;
struct filter {
  float at[taps][taps];
};

/// Inputs `a` and `b` have up to three extents, the last fastest. A transpose swaps the last two.
struct problem {
  workload kind;
  std::size_t x, y, z;
  const void* a;
  const void* b;
  void* out;
  filter weights;
};

/// The Reach device that the peers run on.
extern const char* const peer_device;
/// Each queues its work, or returns false if it has no such workload.
bool run_plain(const problem& p);
bool run_library(const problem& p);
void copy_bytes(void* to, const void* from, std::size_t bytes);
void wait_for_peers();
