#include "format/kernel.hpp"

#include "format/archive.hpp"
#include "format/envelope.hpp"

#include <algorithm>
#include <bit>

namespace reach::format {
namespace {

constexpr std::uint64_t pointer_size = sizeof(void*);
constexpr std::uint64_t largest_object = std::uint64_t{1} << 40U;

bool fits(std::uint64_t offset, std::uint64_t size, std::uint64_t room) {
  return room <= largest_object && offset <= room && size <= room - offset;
}

bool is_consistent(const data_block& data, std::size_t symbols) {
  const auto relocation_fits = [&](const relocation& each) {
    return fits(each.offset, pointer_size, data.initial.size()) && (each.symbol == no_symbol || each.symbol < symbols);
  };
  const auto snapshot_fits = [&](const snapshot& each) {
    return fits(each.offset, each.size, data.size) && each.symbol < symbols &&
           (each.guard == no_symbol || each.guard < data.snapshots.size()) &&
           std::ranges::all_of(each.pointers, [&](std::uint64_t at) { return fits(at, pointer_size, each.size); });
  };
  return fits(0, data.initial.size(), data.size) && std::ranges::all_of(data.relocations, relocation_fits) &&
         std::ranges::all_of(data.snapshots, snapshot_fits);
}

} // namespace

std::string to_string(const signature& source) {
  std::string text = source.name + '(';
  for (const parameter& each : source.parameters) {
    text += (&each == source.parameters.data() ? "" : ", ") + each.type;
    if (!each.name.empty())
      text += (each.type.ends_with('*') ? "" : " ") + each.name;
  }
  return text + ')';
}

std::string check(const signature& source) {
  const auto parameter_fits = [&](const parameter& each) {
    const auto holds_word = [&](std::uint64_t offset) { return fits(offset, pointer_size, each.value.size); };
    return fits(each.offset, each.value.size, source.size) && each.value.kind <= value_kind::record &&
           each.value.target_kind <= value_kind::record &&
           std::ranges::all_of(each.pointers, holds_word, &pointer_field::offset) &&
           std::ranges::all_of(each.functions, holds_word);
  };
  if (!std::has_single_bit(source.alignment) || !fits(0, source.alignment, largest_object) ||
      !fits(0, source.size, largest_object) || !std::ranges::all_of(source.parameters, parameter_fits))
    return "it is damaged (a signature is inconsistent)";
  return {};
}

std::string check(const kernel& source) {
  const auto image_fits = [&](const image& each) {
    return each.kind <= image_kind::spirv && (each.kind != image_kind::host || each.entry < source.symbols.size()) &&
           each.item_bytes <= largest_object && each.merged_items != 0;
  };
  const auto word_fits = [&](const argument_word& each) {
    return each.size <= sizeof(std::uint64_t) && fits(each.offset, each.size, source.signature.size);
  };
  const auto is_known = [](const failure_site& each) { return each.kind <= failure_kind::output_full; };
  if (!is_consistent(source.data, source.symbols.size()) || !std::ranges::all_of(source.images, image_fits) ||
      !std::ranges::all_of(source.failure_sites, is_known) || source.local_bytes > largest_object ||
      !std::ranges::all_of(source.shape_words, word_fits) || !std::ranges::all_of(source.pointer_words, word_fits))
    return "it is damaged (a kernel's tables are inconsistent)";
  return check(source.signature);
}

std::string encode(const kernel& source) { return seal(content::kernel, to_bytes(source)); }

std::string decode(std::string_view bytes, kernel& result) {
  const opened envelope = open(content::kernel, bytes);
  if (!envelope.error.empty())
    return envelope.error;
  return from_bytes(envelope.payload, result) ? check(result) : "it is damaged (it cannot be parsed)";
}

} // namespace reach::format
