#include "core/kernel.hpp"

#include "core/error.hpp"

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

} // namespace

kernel::kernel(format::kernel description, std::vector<void*> symbols, std::shared_ptr<void> owner)
    : description_(std::move(description)), symbols_(std::move(symbols)), owner_(std::move(owner)),
      serial_(++last_serial) {}

kernel::~kernel() {
  for (auto& [on, loaded] : programs_) {
    if (!on->is_usable())
      std::ignore = loaded.release();
  }
}

kernel& kernel::of(reach_kernel_record& record) {
  const std::atomic_ref state(record.state);
  void* known = state.load(std::memory_order_acquire);
  if (known == nullptr) {
    auto fresh = decode(record.linked != nullptr ? *record.linked : record);
    if (state.compare_exchange_strong(known, fresh.get(), std::memory_order_acq_rel))
      known = fresh.release();
  }
  return **static_cast<record_state*>(known);
}

void kernel::release(reach_kernel_record& record) {
  delete static_cast<record_state*>(std::atomic_ref(record.state).exchange(nullptr));
}

const format::image& kernel::image_for(const device& on) const {
  if (!description_.missing.empty())
    fail("kernel ", name(), " needs '", description_.missing.front(),
         "' from another file, but the program had no device link step; link it with reach++ or Reach::kernels");
  for (const std::string& target : on.properties().targets) {
    for (const format::image& image : description_.images) {
      if (image.target == target)
        return image;
    }
  }
  fail("kernel ", name(), " has no image for ", on.info().id, " (", on.info().name, "); add ", on.info().target,
       " to --reach-targets");
}

program& kernel::load(device& on) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<program>& loaded = programs_[&on];
  if (!loaded)
    loaded = on.backend().load(description_, image_for(on), symbols_);
  return *loaded;
}

} // namespace reach::core
