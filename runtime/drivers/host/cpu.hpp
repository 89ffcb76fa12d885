// What the runtime knows about x86.
#pragma once

#include <string>
#include <vector>

namespace reach::drivers::host {

std::string cpu_name();

/// The host targets that this CPU runs, best first.
std::vector<std::string> cpu_targets();

/// Takes LLVM's name of a feature. One that compilers do not use unasked counts as present.
bool cpu_has(std::string_view feature);

/// Whether this process can run code for an LLVM triple.
bool runs_triple(std::string_view triple);

} // namespace reach::drivers::host
