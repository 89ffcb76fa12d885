// Atomics of every width, on an item's own variables.
#pragma once
#include <atomic>
#include <cstdint>
[[gnu::noinline]] inline void bump(std::atomic<std::uint16_t>& counter, int by) { counter.fetch_add(by); }
inline double run(int i, const double* in) {
  std::atomic<std::uint8_t> byte(i);
  std::atomic<std::uint16_t> half(65500);
  std::atomic<const double*> pointer(in);
  std::atomic<double> real(in[1]);
  bump(half, i);
  byte ^= 0x55;
  pointer += i % 64;
  real.fetch_add(0.5);
  std::uint8_t expected = 0x55;
  byte.compare_exchange_strong(expected, 9);
  return byte + half + *pointer.load() + real.exchange(0) + expected;
}
