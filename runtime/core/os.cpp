#include "core/os.hpp"

#include "core/error.hpp"
#include "core/os_files.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <cstdlib>

namespace reach::os {
namespace {

std::atomic<unsigned> forks{0};
std::atomic<bool> exiting{false};

} // namespace

shared_library::shared_library(std::initializer_list<const char*> names, binding order) {
  std::string first_problem;
  for (const char* name : names) {
    name_ = name;
    handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL | (order == binding::own_first ? RTLD_DEEPBIND : 0));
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

loaded_code::loaded_code(std::string_view object) {
  const file contents(memfd_create("reach module", MFD_CLOEXEC));
  if (!contents.write(object))
    core::fail("cannot load host code: ", last_problem());
  // The loader takes a path that it has seen for the same library, and descriptors are reused. So each path is spelled
  // differently, with a count in binary.
  static std::atomic<std::uint64_t> loads{0};
  std::string path = "/proc/self/fd/";
  for (std::uint64_t bits = ++loads; bits != 0; bits >>= 1U)
    path += (bits & 1U) != 0 ? "./" : "/";
  path += std::to_string(contents.descriptor());
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    const std::string_view problem = dlerror();
    core::fail("cannot load host code: ", problem.substr(problem.starts_with(path) ? path.size() + 2 : 0));
  }
}

loaded_code::~loaded_code() {
  if (!is_kept_)
    dlclose(handle_);
}

void* loaded_code::symbol(const char* name) const { return dlsym(handle_, name); }

thread_slot::thread_slot(void (*destroy)(void*)) { pthread_key_create(&key_, destroy); }
void* thread_slot::get() const { return pthread_getspecific(key_); }
void thread_slot::set(void* value) const { pthread_setspecific(key_, value); }

loaded_file file_of(const void* address) {
  Dl_info found{};
  link_map* entry = nullptr;
  if (dladdr1(address, &found, reinterpret_cast<void**>(&entry), RTLD_DL_LINKMAP) == 0)
    return {};
  return {*entry->l_name != 0 ? entry->l_name : "/proc/self/exe", entry->l_addr};
}

void* find_exported(const char* name) { return dlsym(RTLD_DEFAULT, name); }

std::vector<unsigned> allowed_cores() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::vector<unsigned> cores;
  for (unsigned core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set))
      cores.push_back(core);
  }
  return cores;
}

void allow_cores(std::span<const unsigned> cores) {
  cpu_set_t set{};
  for (const unsigned core : cores)
    CPU_SET(core, &set);
  sched_setaffinity(0, sizeof set, &set);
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

std::optional<std::uint64_t> mebibytes_in(const char* name, std::uint64_t most) {
  const std::string text = environment(name);
  if (text.empty())
    return std::nullopt;
  std::uint64_t count = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (problem != std::errc() || *end != 0 || count == 0 || count > most)
    core::fail(name, " must be a whole number from 1 to ", most, ", but is '", text, "'");
  return count << 20U;
}

int thread_id() { return gettid(); }
bool is_main_thread() { return gettid() == getpid(); }

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) { pthread_atfork(before, in_parent, in_child); }

unsigned fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks.load(std::memory_order_relaxed);
}

bool is_exiting() { return exiting; }

void watch_exit() {
  std::atexit([] { exiting = true; });
}

} // namespace reach::os
