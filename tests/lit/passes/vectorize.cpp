// RUN: reach translate %s --target x86-64-v4 --stage lowered --kernel clamped | FileCheck %s --check-prefix=CLAMPED
// RUN: reach translate %s --target x86-64-v3 --stage lowered --kernel diverging | FileCheck %s --check-prefix=DIVERGING
// RUN: reach translate %s --target sm_90 --kernel butterfly | FileCheck %s --check-prefix=WARP --implicit-check-not=activemask
// RUN: reach translate %s --target x86-64-v4 --stage lowered --kernel grey | FileCheck %s --check-prefix=GREY
// RUN: reach translate %s --target x86-64-v4 --stage lowered --kernel blur | FileCheck %s --check-prefix=BLUR
#include <reach/kernel.hpp>

#include <algorithm>

// An int id and a clamp still give contiguous accesses.
// CLAMPED-DAG: load <16 x float>
// CLAMPED-DAG: store <16 x float> {{.*}} !nontemporal
[[reach::kernel]] void clamped(float* to, const float* from, int count) {
  const auto i = static_cast<int>(reach::global_id());
  to[i] = from[std::clamp(i - 1, 0, count - 1)];
}

// DIVERGING-DAG: phi <16 x float>
// DIVERGING-DAG: call <8 x float> @_ZGVdN8v_expf
[[reach::kernel]] void diverging(float* x) {
  float value = x[reach::global_id()];
  while (value < 100)
    value = std::exp(value);
  x[reach::global_id()] = value;
}

// The lanes that return do not stop the others from being named all at once.
// WARP: shfl.sync
[[reach::kernel]] void butterfly(int* x, std::size_t count) {
  if (reach::global_id() >= count)
    return;
  int value = x[reach::global_id()];
  for (unsigned step = 1; step < reach::subgroup_size(); step *= 2)
    value += reach::subgroup_shuffle(value, reach::subgroup_lane() ^ step);
  x[reach::global_id()] = value;
}

// All the channels of 64 pixels come in one load.
// GREY: load <192 x i8>
[[reach::kernel]] void grey(unsigned char* to, const unsigned char* from) {
  const std::size_t i = reach::global_id();
  to[i] = (from[3 * i] + from[3 * i + 1] + from[3 * i + 2]) / 3;
}

// Neighbours in one cache line share a prefetch.
// BLUR: call void @llvm.prefetch
// BLUR-NOT: call void @llvm.prefetch
[[reach::kernel]] void blur(float* to, const float* from) {
  const std::size_t i = reach::global_id();
  to[i] = from[i] + from[i + 1] + from[i + 2];
}
