#include "core/background.hpp"

#include "core/os.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace reach::core::background {
namespace {

struct worker {
  std::mutex mutex;
  std::condition_variable idle;
  std::deque<std::function<void()>> jobs;
  bool is_running = false;
  bool is_closed = false;
};

/// A forked child has none of its parent's threads, so it starts afresh.
worker& shared() {
  static worker* only = [] {
    os::on_fork(nullptr, nullptr, [] { new (&shared()) worker; });
    return new worker;
  }();
  return *only;
}

void run() {
  worker& state = shared();
  std::unique_lock lock(state.mutex);
  while (!state.jobs.empty()) {
    {
      const std::function<void()> job = std::move(state.jobs.front());
      state.jobs.pop_front();
      lock.unlock();
      job();
    }
    lock.lock();
  }
  state.is_running = false;
  state.idle.notify_all();
}

/// The caller holds the mutex.
void start() {
  worker& state = shared();
  if (state.jobs.empty() || state.is_running)
    return;
  try {
    std::thread(run).detach();
    state.is_running = true;
  } catch (const std::system_error&) {
    state.jobs.clear();
  }
}

/// A running job uses the globals of LLVM and of drivers, so it must end before any exit handler starts. The
/// destructors of the exiting thread's own variables are the only code that runs that early.
struct exit_guard {
  exit_guard() = default;
  exit_guard(const exit_guard&) = delete;
  exit_guard& operator=(const exit_guard&) = delete;
  ~exit_guard() {
    std::unique_lock lock(shared().mutex);
    if (os::is_main_thread())
      shared().is_closed = true;
    auto waiting = std::exchange(shared().jobs, {});
    shared().idle.wait(lock, [] { return !shared().is_running; });
    if (!shared().is_closed) {
      shared().jobs = std::move(waiting);
      start();
    }
  }
};

void guard_this_thread() { [[maybe_unused]] const thread_local exit_guard guard; }

[[gnu::constructor]] void guard_main_thread() {
  if (os::is_main_thread())
    guard_this_thread();
}

} // namespace

void submit(std::function<void()> job) {
  const std::scoped_lock lock(shared().mutex);
  if (shared().is_closed)
    return;
  guard_this_thread();
  shared().jobs.push_back(std::move(job));
  start();
}

void wait() {
  std::unique_lock lock(shared().mutex);
  shared().idle.wait(lock, [] { return !shared().is_running; });
}

} // namespace reach::core::background
