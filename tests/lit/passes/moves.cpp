// RUN: reach translate %s --target sm_90 | FileCheck %s
#include <reach/kernel.hpp>

#include <cstring>

// A move from private memory to a pointer of unknown space stays in the code.
// CHECK: st.b8
[[reach::kernel]] void move(char* const* targets, unsigned count, unsigned at) {
  char own[64] = {};
  own[at] = 1;
  std::memmove(at % 2 == 0 ? targets[0] : own + 9, own + (count & 1), count);
}
