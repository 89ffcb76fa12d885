// What generated programs call.
#pragma once

#include "../support/tested_devices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>

using u8 = std::uint8_t;
using i8 = std::int8_t;
using u16 = std::uint16_t;
using i16 = std::int16_t;
using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;
using u128 = unsigned __int128;
template <unsigned Width>
using bits = unsigned _BitInt(Width);

/// Reals stay small, so that converting them back is defined.
template <class T>
T make(u64 value) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<T>(static_cast<i16>(value)) * static_cast<T>(0.3);
  else if constexpr (sizeof(T) > sizeof value)
    return static_cast<T>(value) * static_cast<T>(value + 77);
  else
    return static_cast<T>(value);
}

template <class T>
u64 widen(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return static_cast<u64>(static_cast<i64>(value * 1024));
  else if constexpr (sizeof(T) > sizeof(u64))
    return static_cast<u64>(value) ^ static_cast<u64>(value >> 64U);
  else
    return static_cast<u64>(value);
}

template <class T>
T divisor(u64 value) {
  const T number = make<T>(value);
  return number == 0 || number == static_cast<T>(-1) ? static_cast<T>(3) : number;
}

template <class T>
u64 quotient(u64 left, u64 right) {
  return widen(make<T>(left) / divisor<T>(right));
}
template <class T>
u64 modulo(u64 left, u64 right) {
  return widen(make<T>(left) % divisor<T>(right));
}
template <class T>
u64 shifted(u64 left, u64 right) {
  return widen(make<T>(left) >> (right % (sizeof(T) * 4)));
}
template <class T>
u64 least(u64 left, u64 right) {
  return widen(std::min(make<T>(left), make<T>(right)));
}
template <class T>
u64 root(u64 left, u64 right) {
  return widen(std::sqrt(std::abs(make<T>(left))) / make<T>(right | 1U));
}

inline u64 mix(u64 hash, u64 value) { return (std::rotl(hash, 7) * 31) + value; }

/// Compares each device with the kernel's plain host code, which is what a build without the plugin runs.
template <auto Kernel, class Record>
bool agrees(const char* name, const Record& passed, int count, std::size_t group) {
  const std::size_t items = (300 + group - 1) / group * group;
  std::vector<u64> input(items);
  for (std::size_t i = 0; i < items; ++i)
    input[i] = (i * 0x9E3779B97F4A7C15U) >> (i % 64);
  std::vector<u64> expected(items);
  reach::queue("serial").launch<Kernel, false>({items, group}, passed, count, input.data(), expected.data());

  bool all_agree = true;
  for (const std::string& id : tested_devices()) {
    reach::queue q(id.c_str());
    // The arrays are not always at the aligned start of their buffers.
    const std::size_t offset = count % 3;
    reach::buffer<u64> in(q, items + offset), out(q, items + offset);
    q.copy(in.data() + offset, input.data(), items);
    q.launch<Kernel>({items, group}, passed, count, in.data() + offset, out.data() + offset);
    std::vector<u64> found(items);
    q.copy(found.data(), out.data() + offset, items);
    q.wait();
    if (found != expected) {
      std::printf("%s differs on %s at item %td\n", name, id.c_str(),
                  std::ranges::mismatch(found, expected).in1 - found.begin());
      std::fflush(stdout);
      all_agree = false;
    }
  }
  return all_agree;
}
