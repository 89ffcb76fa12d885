#include "api/boundary.hpp"

#include "core/os.hpp"

namespace reach::api {
namespace {

struct last_error {
  std::string message;
  core::item_failure failure;
  reach_failure view{REACH_FAILURE_ABORT, "", "", "", "", 0, {}};
};

// Not thread_local: that would be destroyed before the globals whose destructors still call the runtime.
last_error& last() {
  static const os::thread_slot slot([](void* state) { delete static_cast<last_error*>(state); });
  if (slot.get() == nullptr)
    slot.set(new last_error);
  return *static_cast<last_error*>(slot.get());
}

void record(const core::item_failure& failure, last_error& state) {
  state.failure = failure;
  const auto& [kernel, site, item] = state.failure;
  state.view = {.kind = static_cast<reach_failure_kind>(site.kind),
                .kernel = kernel.c_str(),
                .exception_type = site.exception_type.c_str(),
                .message = site.message.c_str(),
                .file = site.file.c_str(),
                .line = site.line,
                .item = {item[0], item[1], item[2]}};
}

static_assert(static_cast<int>(format::failure_kind::output_full) == REACH_FAILURE_OUTPUT_FULL);

} // namespace

reach_status record_exception() noexcept {
  last_error& state = last();
  try {
    throw;
  } catch (const core::kernel_error& problem) {
    state.message = problem.what();
    record(problem.details(), state);
    return problem.status();
  } catch (const core::error& problem) {
    state.message = problem.what();
    return problem.status();
  } catch (const std::bad_alloc&) {
    state.message = "out of memory";
  } catch (const std::exception& problem) {
    state.message = problem.what();
  } catch (...) {
    state.message = "unknown error";
  }
  return REACH_ERROR;
}

} // namespace reach::api

const char* reach_last_error() { return reach::api::last().message.c_str(); }
const reach_failure* reach_last_failure() { return &reach::api::last().view; }
