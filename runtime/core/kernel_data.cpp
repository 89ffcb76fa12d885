#include "core/kernel_data.hpp"

#include "core/arguments.hpp"
#include "core/error.hpp"

#include <algorithm>
#include <cstring>

namespace reach::core {
namespace {

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void store(std::string& block, std::uint64_t offset, std::uintptr_t address) {
  std::memcpy(&block[offset], &address, sizeof address);
}

} // namespace

kernel_data::kernel_data(device& on, const kernel& source)
    : device_(on), memory_(on.pool().allocate_without_waiting(REACH_MEMORY_DEVICE, source.description().data.size)) {}

bool kernel_data::has_changed(const kernel& source) const {
  return std::ranges::any_of(source.description().data.snapshots, [&](const format::snapshot& variable) {
    return std::memcmp(&seen_[variable.offset], source.symbols()[variable.symbol], variable.size) != 0;
  });
}

/// Redirects the variable's pointers to other snapshots. Returns what is wrong with the first that cannot be followed.
std::string kernel_data::relocate_pointers(const kernel& source, const format::snapshot& variable,
                                           std::string& block) const {
  const auto& snapshots = source.description().data.snapshots;
  for (const std::uint64_t offset : variable.pointers) {
    const void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &block[variable.offset + offset], sizeof pointer);
    const auto distance = [&](const format::snapshot& other) {
      return address_of(pointer) - address_of(source.symbols()[other.symbol]);
    };
    auto target = std::ranges::find_if(snapshots, [&](const auto& other) { return distance(other) < other.size; });
    if (target == snapshots.end())
      target = std::ranges::find_if(snapshots, [&](const auto& other) { return distance(other) == other.size; });
    if (target != snapshots.end()) {
      store(block, variable.offset + offset, address_of(memory_.data()) + target->offset + distance(*target));
      continue;
    }
    // Function and vtable addresses keep their host values.
    const auto& relocations = source.description().data.relocations;
    const bool is_code = std::ranges::any_of(relocations, [&](const format::relocation& each) {
      return each.symbol != format::no_symbol &&
             address_of(source.symbols()[each.symbol]) + each.addend == address_of(pointer);
    });
    if (std::string problem = is_code ? "" : check_pointer(device_, pointer); !problem.empty())
      return problem;
  }
  return {};
}

std::string kernel_data::build(const kernel& source) const {
  const format::data_block& data = source.description().data;
  std::string block = seen_;
  std::ranges::copy(data.initial, block.begin());
  for (const format::relocation& each : data.relocations) {
    const void* base = each.symbol == format::no_symbol ? memory_.data() : source.symbols()[each.symbol];
    store(block, each.offset, address_of(base) + each.addend);
  }
  for (const format::snapshot& variable : data.snapshots) {
    const std::string problem = relocate_pointers(source, variable, block);
    if (problem.empty())
      continue;
    if (variable.guard == format::no_symbol)
      fail("cannot launch ", source.name(), ": it follows a pointer in the global '", variable.name, "' that ",
           problem);
    for (const format::snapshot* unset : {&variable, &data.snapshots[variable.guard]})
      std::memset(&block[unset->offset], 0, unset->size);
  }
  return block;
}

void* kernel_data::refresh(const kernel& source, timeline& work) {
  if (is_current_ && !has_changed(source))
    return memory_.data();
  is_current_ = false;
  const format::data_block& data = source.description().data;
  seen_.resize(data.size);
  for (const format::snapshot& variable : data.snapshots)
    std::memcpy(&seen_[variable.offset], source.symbols()[variable.symbol], variable.size);
  const std::string block = build(source);
  work.submit().copy(memory_.data(), block.data(), block.size());
  is_current_ = true;
  return memory_.data();
}

} // namespace reach::core
