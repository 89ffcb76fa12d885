#include "core/specializer.hpp"

#include "core/address_map.hpp"
#include "core/background.hpp"
#include "core/error.hpp"
#include "core/kernel.hpp"
#include "core/os.hpp"
#include "core/trace.hpp"
#include "modules/jit.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

namespace reach::core {
namespace {

/// An argument with this value is merely not folded.
constexpr std::uint64_t unknown = 0x8000'0000'DEAD'0001;
constexpr std::uint64_t fewest_items = 1024;
constexpr std::size_t max_candidates = 16;
constexpr std::size_t max_exact_variants = 4;
constexpr std::size_t max_automatic_variants = 8;
constexpr std::size_t max_requested_variants = 256;
constexpr std::int64_t hot_nanoseconds = 20'000'000;
constexpr std::uint64_t widest_access = 64;
/// The ids of a last group of merged items, which may go past the range, still fit in 31 bits.
constexpr std::uint64_t largest_small_range = INT32_MAX - (16 * abi::max_group_items);

enum class policy : std::uint8_t { off, background, now };

policy configured_policy() {
  static const policy configured = [] {
    const std::string text = os::environment("REACH_SPECIALIZE");
    if (!text.empty() && text != "off" && text != "background" && text != "now")
      fail("REACH_SPECIALIZE must be off, background or now, but is '", text, "'");
    return text == "off" || !is_jit_installed() ? policy::off : text == "now" ? policy::now : policy::background;
  }();
  return configured;
}

std::uint64_t read(const std::byte* arguments, const format::argument_word& word) {
  std::uint64_t value = 0;
  std::memcpy(&value, arguments + word.offset, word.size);
  return value;
}

/// The bytes of the arguments that a launch asked for, in words.
std::vector<format::argument_word> requested_words(const format::signature& signature, std::uint64_t mask) {
  std::vector<format::argument_word> words;
  for (const format::parameter& each : signature.parameters) {
    for (std::uint64_t at = 0; (mask & 1U) != 0 && at < each.value.size; at += sizeof at) {
      // Addresses are not folded, so they must not tell variants apart.
      if (std::ranges::find(each.pointers, at, &format::pointer_field::offset) == each.pointers.end())
        words.push_back({each.offset + at, static_cast<std::uint8_t>(std::min(sizeof at, each.value.size - at))});
    }
    mask >>= 1U;
  }
  return words;
}

/// On the host it depends on whether the kernel was vectorised, and a variant must not change it.
std::uint32_t subgroup_size(const kernel& code, const device& on, const std::vector<std::uint64_t>& group) {
  const auto& images = code.description().images;
  const auto& targets = on.properties().targets;
  const auto target = std::ranges::find_first_of(targets, images, {}, {}, &format::image::target);
  const std::uint32_t lanes = std::ranges::find(images, *target, &format::image::target)->group_width;
  return lanes != 0 && (group.empty() || group[0] % lanes == 0) ? lanes : 1;
}

bool serves(const std::vector<std::uint64_t>& assumed, const std::vector<std::uint64_t>& launch) {
  return std::ranges::equal(assumed, launch,
                            [](std::uint64_t own, std::uint64_t seen) { return own == seen || own == unknown; });
}

} // namespace

specializer::choice::choice(program* chosen, merging merged, stopwatch* watch, std::uint64_t items)
    : variant(chosen), merged_items(merged), watch_(watch), items_(items) {
  if (watch_ != nullptr)
    start_ = std::chrono::steady_clock::now();
}

specializer::choice::~choice() {
  if (watch_ == nullptr)
    return;
  const std::int64_t spent = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_).count();
  watch_->total += spent;
  watch_->least_per_item =
      std::min(watch_->least_per_item.load(), static_cast<double>(spent) / static_cast<double>(items_));
  ++watch_->launches;
}

specializer::choice specializer::use(const variant& chosen, stopwatch* watch, std::uint64_t items) {
  program* loaded = chosen.loaded.load(std::memory_order_acquire);
  if (loaded == nullptr)
    return {};
  const format::image& image = chosen.code->description().images.front();
  return {loaded, {image.merged_items, image.group_width}, watch, items};
}

/// Knowing more can lead the compiler astray, so on the host the first launches try both images in turn.
specializer::choice specializer::use_if_faster(variant& chosen, std::uint64_t items) {
  constexpr unsigned trials = 3;
  if (chosen.loaded.load(std::memory_order_acquire) == nullptr)
    return {};
  if (chosen.general_times.launches < std::min(trials, chosen.own_times.launches.load()))
    return {nullptr, {}, &chosen.general_times, items};
  if (chosen.own_times.launches < trials)
    return use(chosen, &chosen.own_times, items);
  return chosen.own_times.least_per_item <= chosen.general_times.least_per_item ? use(chosen) : choice();
}

// In this order: shape words; each pointer's alignment and buffer; items, group size and whether the range is small;
// which arguments were asked for, and their words.
void specializer::read_facts(const reach_grid& grid, const abi::launch_header& header, const size3& groups,
                             const std::byte* arguments) {
  const format::kernel& description = source_.description();
  current_.clear();
  for (const format::argument_word& word : description.shape_words)
    current_.push_back(read(arguments, word));

  std::array<std::uintptr_t, 64> buffers;
  auto* end = buffers.begin();
  for (const format::argument_word& word : description.pointer_words) {
    const std::uint64_t address = read(arguments, word);
    current_.push_back(std::uint64_t{1} << std::countr_zero(address | widest_access));
    // The end of one buffer can be the start of the next, so only an address inside one says which it is of.
    const std::optional<owned_range> range = find_range(reinterpret_cast<const void*>(address));
    const bool is_known = range && address - range->start < range->bytes && end != buffers.end();
    auto* found = is_known ? std::find(buffers.begin(), end, range->start) : nullptr;
    if (found == end)
      *end++ = range->start;
    current_.push_back(is_known ? found - buffers.begin() + 1 : 0);
  }

  current_.insert(current_.end(), std::begin(header.global_size), std::end(header.global_size));
  for (const std::uint32_t size : header.local_size)
    current_.push_back(description.observes_groups ? size : unknown);
  const bool is_whole = std::ranges::equal(groups, device_.properties().max_groups, std::less_equal());
  current_.push_back(is_whole && grid.items[0] * grid.items[1] * grid.items[2] <= largest_small_range ? 1 : 0);

  current_.push_back(grid.specialized);
  if (grid.specialized != 0) {
    for (const format::argument_word& word : requested_words(description.signature, grid.specialized))
      current_.push_back(read(arguments, word));
  }
}

format::assumptions specializer::assumptions_of(const facts& assumed) const {
  const format::kernel& description = source_.description();
  format::assumptions result;
  auto next = assumed.begin();
  const auto take_words = [&](const std::vector<format::argument_word>& words) {
    for (const format::argument_word& word : words) {
      if (const std::uint64_t value = *next++; value != unknown)
        result.words.push_back({word, value});
    }
  };
  const auto take_or = [&](std::uint8_t otherwise) {
    return *next++ == unknown ? otherwise : static_cast<std::uint8_t>(next[-1]);
  };
  const auto take_sizes = [&] {
    const facts sizes(next, next + abi::dimensions);
    next += abi::dimensions;
    return std::ranges::count(sizes, unknown) == 0 ? sizes : facts();
  };
  take_words(description.shape_words);
  while (result.pointers.size() < description.pointer_words.size())
    result.pointers.push_back({.alignment = take_or(1), .buffer = take_or(0)});
  result.items = take_sizes();
  result.group = take_sizes();
  result.has_small_range = take_or(0) != 0;
  result.is_forced = configured_policy() == policy::now;
  take_words(requested_words(description.signature, *next++));
  return result;
}

void specializer::forget_what_differs(const facts& other) {
  for (std::size_t index = 0; index < is_unstable_.size(); ++index)
    is_unstable_[index] = is_unstable_[index] || other[index] != current_[index];
}

bool specializer::is_hot(std::uint64_t items) {
  // A device's time is not known here. This is about what a launch and its items take on a GPU.
  constexpr std::uint64_t items_per_nanosecond = 32;
  constexpr std::uint64_t nanoseconds_per_launch = 20'000;
  if (!device_.properties().is_host)
    heat_.total += static_cast<std::int64_t>(nanoseconds_per_launch + (items / items_per_nanosecond));

  const auto is_same = [&](const candidate& each) {
    for (std::size_t index = 0; index < is_unstable_.size(); ++index) {
      if (!is_unstable_[index] && each.seen[index] != current_[index])
        return false;
    }
    return true;
  };
  if (const auto found = std::ranges::find_if(candidates_, is_same); found != candidates_.end())
    return ++found->launches > 1 && heat_.total >= hot_nanoseconds;
  if (candidates_.size() == max_candidates) {
    for (const candidate& each : std::exchange(candidates_, {}))
      forget_what_differs(each.seen);
  }
  candidates_.push_back({current_, 1});
  return false;
}

void specializer::build(variant& into, format::assumptions assumed) noexcept {
  try {
    const std::vector<std::uint64_t> group = assumed.group;
    into.code = source_.recompile(device_, {.assumed = std::move(assumed)}, "");
    program* loaded = into.code->load(device_)->general.get();
    // It can need more registers than the group size leaves.
    const bool fits = !source_.description().observes_groups ||
                      (group.empty() ? loaded->max_group_items() >= source_.load(device_)->general->max_group_items()
                                     : group[0] * group[1] * group[2] <= loaded->max_group_items());
    const bool is_alike = !device_.properties().is_host || !source_.description().observes_groups ||
                          subgroup_size(*into.code, device_, group) == subgroup_size(source_, device_, group);
    into.loaded.store(fits && is_alike ? loaded : nullptr, std::memory_order_release);
  } catch (const std::exception& problem) {
    const trace::activity note("jit", concat(source_.name(), " stays general: ", problem.what()));
  }
}

specializer::choice specializer::choose(const reach_grid& grid, const abi::launch_header& header, const size3& groups,
                                        const std::byte* arguments) {
  const std::uint64_t items = grid.items[0] * grid.items[1] * grid.items[2];
  const policy mode = configured_policy();
  const bool is_waited_for = mode == policy::now || grid.specialized != 0;
  if (mode == policy::off || (items < fewest_items && !is_waited_for))
    return {};

  const std::scoped_lock lock(mutex_);
  read_facts(grid, header, groups, arguments);

  if (const auto known =
          std::ranges::find_if(variants_, [&](const variant& each) { return serves(each.assumed, current_); });
      known != variants_.end())
    return device_.properties().is_host && !is_waited_for ? use_if_faster(*known, items) : use(*known);

  const format::kernel& description = source_.description();
  is_unstable_.resize(description.shape_words.size() + (2 * description.pointer_words.size()) + (2 * abi::dimensions) +
                      1);
  const std::size_t automatic = variants_.size() - requested_variants_;
  if (grid.specialized != 0 ? requested_variants_ == max_requested_variants : automatic == max_automatic_variants)
    return {};
  if (!is_waited_for && !is_hot(items))
    return {nullptr, {}, device_.properties().is_host ? &heat_ : nullptr};

  // Launches that keep changing get ever more general variants.
  if (automatic >= max_exact_variants || grid.specialized != 0) {
    const auto asked = [&](const variant& each) { return std::span(each.assumed).subspan(is_unstable_.size()); };
    for (const variant& each : variants_) {
      if (std::ranges::equal(asked(each), std::span(current_).subspan(is_unstable_.size())))
        forget_what_differs(each.assumed);
    }
  }
  variant& made = variants_.emplace_back();
  made.assumed = current_;
  for (std::size_t index = 0; index < is_unstable_.size(); ++index)
    made.assumed[index] = is_unstable_[index] ? unknown : made.assumed[index];
  requested_variants_ += grid.specialized != 0 ? 1 : 0;
  heat_.total = 0;

  if (is_waited_for) {
    build(made, assumptions_of(made.assumed));
    return use(made);
  }
  background::submit([this, &made, owner = source_.weak_from_this(), assumed = assumptions_of(made.assumed)] {
    if (const std::shared_ptr<kernel> alive = owner.lock())
      build(made, assumed);
  });
  return {};
}

} // namespace reach::core
