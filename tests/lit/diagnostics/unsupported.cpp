// Every problem comes in one run, at the user's line, with the calls that lead to it and a remedy.
// RUN: %refused %s -o %t 2>&1 | FileCheck %s
// RUN: %refused -O2 -g %s -o %t 2>&1 | FileCheck %s
#include <reach/reach.hpp>

#include <cstdio>
#include <iostream>
#include <thread>

int counter;
int declared_only(int);
[[reach::host]] int for_the_host() { return 1; }

void save(const char* path) {
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot use files or streams
  std::remove(path);
  // CHECK-DAG: note: it calls 'remove'; do this on the host
}

// CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: note: 'save' is called here, by 'finish'
void finish() { save("result"); }

// CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:1: note: 'everything' runs on the device as a kernel
[[reach::kernel]] void everything(int* out) {
  finish();
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot use files or streams
  std::cout << 1;
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot use threads or locks
  std::this_thread::yield();
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot use inline assembly
  asm volatile("int3");
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel calls 'declared_only', which has no visible
  out[0] = declared_only(1);
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot call 'for_the_host', which is marked
  out[1] = for_the_host();
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel cannot write to the global 'counter'
  counter = 3;
}

int main() {
  // CHECK-DAG: unsupported.cpp:[[#@LINE+2]]:{{[0-9]+}}: error: a kernel cannot use threads or locks
  // CHECK-DAG: unsupported.cpp:[[#@LINE+1]]:1: note: 'lambda' runs on the device as a kernel
  reach::queue().parallel_for(1, [](std::size_t) { std::thread([] {}).join(); });
}
