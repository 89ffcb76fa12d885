// Hashes and bucket counts are the host library's, so that unordered containers have the same order on a device.
#include <algorithm>
#include <cstdint>
#include <unordered_set>

namespace std {

/// MurmurHash64A.
size_t _Hash_bytes(const void* Start, size_t Length, size_t Seed) {
  constexpr size_t Multiplier = 0xC6A4A7935BD1E995;
  const auto Mix = [](size_t Value) { return Value ^ (Value >> 47U); };
  size_t Hash = Seed ^ (Length * Multiplier);
  for (size_t Offset = 0; Offset < Length; Offset += sizeof(size_t)) {
    const size_t Count = min(sizeof(size_t), Length - Offset);
    size_t Word = 0;
    for (size_t Index = 0; Index < Count; ++Index)
      Word |= size_t{static_cast<const unsigned char*>(Start)[Offset + Index]} << (8 * Index);
    Hash = (Hash ^ (Count == sizeof(size_t) ? Mix(Word * Multiplier) * Multiplier : Word)) * Multiplier;
  }
  return Mix(Mix(Hash) * Multiplier);
}

namespace __detail {

/// The host library's own table, which kernels read as they do any global.
extern const unsigned long __prime_list[304];

size_t _Prime_rehash_policy::_M_next_bkt(size_t Wanted) const {
  if (Wanted == 0)
    return 1;
  // Past its smallest sizes, the library takes a prime that is at least the wanted count.
  const size_t Buckets = *lower_bound(begin(__prime_list), end(__prime_list) - 1, Wanted);
  _M_next_resize = static_cast<size_t>(static_cast<double>(Buckets) * _M_max_load_factor);
  return Buckets;
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t Buckets, size_t Elements, size_t Added) const {
  constexpr size_t FirstCapacity = 11;
  if (Elements + Added <= _M_next_resize)
    return {false, 0};
  const double Needed =
      static_cast<double>(max(Elements + Added, _M_next_resize != 0 ? 0 : FirstCapacity)) / _M_max_load_factor;
  if (Needed >= static_cast<double>(Buckets))
    return {true, _M_next_bkt(max(static_cast<size_t>(Needed) + 1, Buckets * _S_growth_factor))};
  _M_next_resize = static_cast<size_t>(static_cast<double>(Buckets) * _M_max_load_factor);
  return {false, 0};
}

} // namespace __detail
} // namespace std
