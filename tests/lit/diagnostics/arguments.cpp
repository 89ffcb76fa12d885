// RUN: %refused -fsyntax-only %s 2>&1 | FileCheck %s
#include <reach/reach.hpp>

#include <vector>

// CHECK-DAG: arguments.cpp:[[#@LINE+2]]:{{[0-9]+}}: error: argument 'values' cannot be copied to a device: its type 'std::vector<int>' has a destructor
// CHECK-DAG: note: put the data in a reach::buffer
[[reach::kernel]] void owning(std::vector<int> values) {}

// CHECK-DAG: arguments.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: argument 'result' is a reference
[[reach::kernel]] void referring(int& result) {}

// CHECK-DAG: arguments.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel must return void
[[reach::kernel]] int returning() { return 0; }

struct huge {
  char bytes[1 << 20];
};
// CHECK-DAG: arguments.cpp:[[#@LINE+1]]:{{[0-9]+}}: error: a kernel's arguments are limited to 262144 bytes
[[reach::kernel]] void large(huge) {}

void capturing(reach::queue& q, int total) {
  // CHECK-DAG: arguments.cpp:[[#@LINE+2]]:{{[0-9]+}}: error: capture 'total' is a reference to the host's variable
  // CHECK-DAG: note: capture it by value
  q.parallel_for(1, [&](std::size_t) { ++total; });
}
