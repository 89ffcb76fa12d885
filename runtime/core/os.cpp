#include "core/os.hpp"

#include "core/error.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace reach::os {
namespace {

std::atomic<unsigned> forks{0};
std::atomic<bool> exiting{false};

} // namespace

shared_library::shared_library(std::initializer_list<const char*> names) {
  std::string first_problem;
  for (const char* name : names) {
    name_ = name;
    handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr)
      return;
    if (first_problem.empty())
      first_problem = dlerror();
  }
  core::fail(first_problem);
}

void* shared_library::symbol(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr)
    core::fail(name_, " is too old: it lacks ", name);
  return address;
}

void* map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes) { munmap(pages, bytes); }

void guard_first_page(void* pages) { mprotect(pages, static_cast<std::size_t>(getpagesize()), PROT_NONE); }

std::uint64_t memory_bytes() {
  struct sysinfo info{};
  sysinfo(&info);
  return (std::uint64_t{info.totalram} + info.totalswap) * info.mem_unit;
}

bool is_readable(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

unsigned fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

bool is_exiting() { return exiting; }

void watch_exit() {
  std::atexit([] { exiting = true; });
}

} // namespace reach::os
