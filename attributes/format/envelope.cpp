#include "format/envelope.hpp"

#include <array>
#include <cstring>

namespace reach::format {
namespace {

using magic = std::array<char, 8>;

struct header {
  magic start;
  std::uint32_t version;
  std::uint32_t checksum;
  std::uint64_t payload_size;
};

constexpr magic magic_of(content kind) { return {'\x89', 'R', 'E', 'A', 'C', 'H', static_cast<char>(kind), '\n'}; }

constexpr auto crc_tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit)
        crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0xEDB88320U : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

// zlib's CRC-32, eight bytes at a time. The format links no library, so that the runtime need not.
std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t crc = ~0U;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= crc;
    crc = 0;
    for (unsigned k = 0; k < 8; ++k)
      crc ^= crc_tables[7 - k][(word >> (8 * k)) & 0xFFU];
  }
  for (const char byte : bytes)
    crc = (crc >> 8U) ^ crc_tables[0][(crc ^ static_cast<unsigned char>(byte)) & 0xFFU];
  return ~crc;
}

opened refuse(std::string reason) { return {.payload = {}, .size = 0, .error = std::move(reason)}; }

} // namespace

std::string seal(content kind, std::string_view payload) {
  const header head{magic_of(kind), version, crc32(payload), payload.size()};
  std::string bytes(reinterpret_cast<const char*>(&head), sizeof head);
  bytes += payload;
  return bytes;
}

opened open(content kind, std::string_view bytes) {
  header head{};
  if (!bytes.starts_with(std::string_view(magic_of(kind).data(), sizeof(magic))))
    return refuse("it is not in Reach's format");
  if (bytes.size() < sizeof head)
    return refuse("it is truncated");
  std::memcpy(&head, bytes.data(), sizeof head);
  if (head.version != version)
    return refuse("it has format version " + std::to_string(head.version) + ", but this Reach reads version " +
                  std::to_string(version) + (head.version > version ? "; upgrade Reach" : ""));
  if (head.payload_size > bytes.size() - sizeof head)
    return refuse("it is truncated");
  const std::string_view payload = bytes.substr(sizeof head, head.payload_size);
  if (crc32(payload) != head.checksum)
    return refuse("it is damaged (its checksum does not match)");
  return {.payload = payload, .size = sizeof head + payload.size(), .error = {}};
}

std::size_t find(content kind, std::string_view bytes) { return bytes.find(magic_of(kind).data(), 0, sizeof(magic)); }

} // namespace reach::format
