// What the runtime knows about x86.
#pragma once

#include <string>
#include <vector>

namespace reach::drivers::host {

std::string cpu_name();

/// The host targets that this CPU runs, best first.
std::vector<std::string> cpu_targets();

} // namespace reach::drivers::host
