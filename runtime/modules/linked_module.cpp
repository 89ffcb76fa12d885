#include "modules/linked_module.hpp"

#include "core/error.hpp"
#include "core/kernel.hpp"
#include "drivers/host/cpu.hpp"

#include <cxxabi.h>

#include <algorithm>

namespace reach::core {
namespace {

format::module read(std::string_view bytes, std::string_view origin) {
  format::module contents;
  if (const std::string problem = format::decode(bytes, contents); !problem.empty())
    fail("cannot load ", origin, ": ", problem);
  if (!drivers::host::runs_triple(contents.host_triple))
    fail("cannot load ", origin, ": it is for ", contents.host_triple, " hosts; compile it again for this one");
  for (const std::string& feature : contents.host_features) {
    if (!drivers::host::cpu_has(feature))
      fail("cannot load ", origin, ": its host functions need ", feature,
           ", which this CPU lacks; compile it again without -march");
  }
  return contents;
}

/// What __cxa_get_globals gives, by the Itanium C++ ABI.
struct exception_state {
  void* caught;
  unsigned uncaught;
};

} // namespace

host_code::host_code(const format::module& contents, std::shared_ptr<void> outer_owner)
    : outer_owner_(std::move(outer_owner)) {
  if (contents.symbols.empty())
    return;
  const auto* table = static_cast<void* const*>(object_.emplace(contents.host_code).symbol(format::symbol_table_name));
  if (table == nullptr)
    fail("cannot load host code: it has no table of symbols");
  for (const std::string& name : contents.symbols)
    symbols_[name] = *table++;
}

void* host_code::find(const std::string& name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : found->second;
}

void host_code::keep_loaded() {
  if (object_)
    object_->keep_loaded();
}

void host_code::fail_with_exception() const {
  // libreach has caught it with a private C++ library, so the one that threw still counts it as uncaught.
  auto* own = reinterpret_cast<exception_state*>(__cxxabiv1::__cxa_get_globals());
  if (void* get_state = object_ ? object_->symbol("__cxa_get_globals") : nullptr) {
    if (exception_state* theirs = reinterpret_cast<exception_state* (*)()>(get_state)(); theirs->uncaught != 0) {
      --theirs->uncaught;
      ++own->uncaught;
    }
  }
  try {
    throw;
  } catch (const std::exception& problem) {
    fail(problem.what());
  } catch (...) {
    fail("a module's host code threw something that is not a std::exception");
  }
}

linked_module link_module(std::string_view bytes, std::string_view origin, const outer_symbols& outer) {
  format::module contents = read(bytes, origin);
  linked_module result{.code = std::make_shared<host_code>(contents, outer.owner),
                       .host_functions = std::move(contents.host_functions)};
  bool has_own_state = !outer.find;
  for (format::kernel& each : contents.kernels) {
    std::vector<void*> addresses;
    for (const std::string& name : each.symbols) {
      const bool is_entry =
          std::ranges::find(each.images, addresses.size(), &format::image::entry) != each.images.end();
      void* shared = outer.find && !is_entry ? outer.find(name) : nullptr;
      has_own_state = has_own_state || (shared == nullptr && !is_entry);
      addresses.push_back(shared != nullptr ? shared : result.code->find(name));
      if (addresses.back() == nullptr)
        addresses.back() = os::find_exported(name.c_str());
      if (addresses.back() == nullptr)
        fail("cannot load ", origin, ": nothing defines '", name, "', which kernel ", each.signature.name, " needs");
    }
    result.kernels.push_back(std::make_shared<kernel>(std::move(each), std::move(addresses), result.code));
  }
  if (void* initialise = result.code->find(format::initialiser_name); initialise != nullptr && has_own_state)
    result.code->run(reinterpret_cast<void (*)()>(initialise));
  return result;
}

} // namespace reach::core
