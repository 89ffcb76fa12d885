#include "modules/cache.hpp"
#include "api/boundary.hpp"
#include "core/background.hpp"

using namespace reach;
using namespace reach::api;

reach_status reach_cache_describe(reach_cache_info* info) {
  return guarded([&] {
    thread_local core::cache::summary last;
    last = core::cache::describe();
    required(info, "result") = {last.folder.c_str(), last.entries, last.bytes, last.max_bytes};
  });
}

reach_status reach_cache_clear() { return guarded(core::cache::clear); }

void reach_wait_for_specialization() { core::background::wait(); }
