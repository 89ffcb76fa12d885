// One thread that does slow work that nothing waits for.
#pragma once

#include <functional>

namespace reach::core::background {

/// The job must not throw. It is dropped if the process exits or forks first, or can start no more threads.
void submit(std::function<void()> job);
/// Until every job is done.
void wait();

} // namespace reach::core::background
