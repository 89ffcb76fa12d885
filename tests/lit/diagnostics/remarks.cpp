// RUN: reach++ -c -O2 -Rpass-missed=reach -fno-caret-diagnostics %s -o %t 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: reach++ -c -O2 %s -o %t 2>&1 | count 0
#include <reach/reach.hpp>

[[reach::kernel]] void vectorised(float* x, int rounds) {
  for (int k = 0; k < rounds && x[reach::global_id()] < 9; ++k)
    x[reach::global_id()] = std::exp(x[reach::global_id()]);
}

[[reach::kernel]] void spins(int* lock) {
  // CHECK: remarks.cpp:[[#@LINE+1]]:{{[0-9]+}}: remark: items are not vectorised: an item may wait here for another
  while (std::atomic_ref(lock[reach::global_id() % 2]).exchange(1) != 0) {
  }
}
