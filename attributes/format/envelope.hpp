// The versioned, checksummed wrapper around everything that Reach stores. docs/formats.md gives the layout.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace reach::format {

inline constexpr std::uint32_t version = 1;

enum class content : std::uint8_t { kernel = 'K', exported_ir = 'X', module = 'M', cache_entry = 'C' };

struct opened {
  std::string_view payload;
  std::size_t size = 0; ///< Of the whole envelope.
  std::string error;    ///< Empty on success.
};

std::string seal(content kind, std::string_view payload);

/// Opens the envelope at the start of `bytes`.
opened open(content kind, std::string_view bytes);

/// The offset of the first envelope's magic number in `bytes`, or npos.
std::size_t find(content kind, std::string_view bytes);

} // namespace reach::format
