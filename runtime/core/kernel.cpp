#include "core/kernel.hpp"

#include "core/error.hpp"
#include "core/trace.hpp"
#include "modules/functions.hpp"
#include "modules/jit.hpp"
#include "modules/linked_module.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <tuple>

namespace reach::core {
namespace {

using record_state = std::shared_ptr<kernel>;

std::atomic<std::uint64_t> last_serial{0};

std::unique_ptr<record_state> decode(const reach_kernel_record& record) {
  format::kernel description;
  if (const std::string problem = format::decode({record.bundle, record.bundle_size}, description); !problem.empty())
    fail("cannot read a kernel that is embedded in the program: ", problem);
  std::vector<void*> symbols(record.symbols, record.symbols + description.symbols.size());
  return std::make_unique<record_state>(std::make_shared<kernel>(std::move(description), std::move(symbols)));
}

/// Calls `visit(offset, id)` for each reach::function in a block of arguments.
void for_each_function(const format::signature& signature, const std::byte* arguments, const auto& visit) {
  for (const format::parameter& parameter : signature.parameters) {
    for (const std::uint64_t offset : parameter.functions) {
      std::uint64_t id = 0;
      std::memcpy(&id, arguments + parameter.offset + offset, sizeof id);
      visit(parameter.offset + offset, id);
    }
  }
}

std::vector<format::supplied_function> supplied_functions(const format::signature& signature,
                                                          const std::byte* arguments) {
  std::vector<format::supplied_function> supplied;
  for_each_function(signature, arguments, [&](std::uint64_t offset, std::uint64_t id) {
    if (const auto known = std::ranges::find(supplied, id, &format::supplied_function::id); known != supplied.end())
      known->offsets.push_back(offset);
    else if (const kernel* body = find_function(id))
      supplied.push_back({id, {offset}, body->description().portable_ir});
  });
  return supplied;
}

} // namespace

kernel::kernel(format::kernel description, std::vector<void*> symbols, std::shared_ptr<void> owner)
    : description_(std::move(description)), symbols_(std::move(symbols)), owner_(std::move(owner)),
      serial_(++last_serial) {}

kernel::~kernel() {
  for (auto& [on, loaded] : loaded_) {
    if (!on->is_usable())
      std::ignore = loaded.release();
  }
}

kernel& kernel::of(reach_kernel_record& record) {
  const std::atomic_ref state(record.state);
  void* known = state.load(std::memory_order_acquire);
  if (known == nullptr) {
    auto fresh = decode(record.linked != nullptr ? *record.linked : record);
    (*fresh)->home_ = &record;
    if (state.compare_exchange_strong(known, fresh.get(), std::memory_order_acq_rel))
      known = fresh.release();
  }
  return **static_cast<record_state*>(known);
}

void kernel::release(reach_kernel_record& record) {
  delete static_cast<record_state*>(std::atomic_ref(record.state).exchange(nullptr));
}

void* kernel::symbol(std::string_view wanted) const {
  const auto found = std::ranges::find(description_.symbols, wanted);
  return found == description_.symbols.end() ? nullptr : symbols_[found - description_.symbols.begin()];
}

loaded_kernel* kernel::load(device& on) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<loaded_kernel>& loaded = loaded_[&on];
  for (const std::string& target : on.properties().targets) {
    const auto image = std::ranges::find(description_.images, target, &format::image::target);
    if (loaded || image == description_.images.end())
      continue;
    const trace::activity loading("load", concat(name(), " on ", on.info().id));
    loaded = std::make_unique<loaded_kernel>(on.backend().load(description_, *image, symbols_), *this, on);
  }
  return loaded.get();
}

std::shared_ptr<kernel> kernel::recompile(const device& on, format::kernel_job job,
                                          std::string_view without_jit) const {
  job.kernel = description_;
  job.kernel.images.clear();
  job.target = on.compile_target();
  const std::uintptr_t base = job.program.empty() ? 0 : os::file_of(home_).base;
  const auto find = [&](const std::string& wanted) -> void* {
    if (wanted.starts_with('+'))
      return reinterpret_cast<void*>(base + std::stoull(wanted));
    for (const format::supplied_function& each : job.functions) {
      if (const std::string start = format::supplied_function::symbol(each.id, ""); wanted.starts_with(start))
        return find_function(each.id)->symbol(wanted.substr(start.size()));
    }
    return symbol(wanted);
  };
  return link_module(compile(job, without_jit).module, "kernel " + name(), {find, owner_}).kernels.at(0);
}

kernel& kernel::completed(device& on, const std::byte* arguments) {
  std::vector<std::uint64_t> ids;
  if (description_.awaits_functions)
    for_each_function(description_.signature, arguments,
                      [&](std::uint64_t /*offset*/, std::uint64_t id) { ids.push_back(id); });
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<kernel>& known = completions_[{&on, std::move(ids)}];
  if (known)
    return *known;
  if (!description_.missing.empty()) {
    known = recompile(on, {.program = os::file_of(home_).path},
                      concat(", or link with reach++ or Reach::kernels, since kernel ", name(), " needs '",
                             description_.missing.front(), "' from another file"));
  } else if (description_.awaits_functions) {
    known = recompile(on, {.functions = supplied_functions(description_.signature, arguments)}, "");
  } else {
    known = recompile(on, {},
                      concat(", or add ", on.compile_target(), " to --reach-targets, since kernel ", name(),
                             " has no image for ", on.info().id));
  }
  return *known;
}

} // namespace reach::core
