#include "drivers/host/cpu.hpp"

#include <cpuid.h>

#include <array>

namespace reach::drivers::host {

std::string cpu_name() {
  constexpr unsigned first_brand_leaf = 0x80000002;
  std::array<unsigned, 13> words{};
  for (std::size_t part = 0; part < 3; ++part) {
    unsigned* at = &words[4 * part];
    __get_cpuid(first_brand_leaf + static_cast<unsigned>(part), at, at + 1, at + 2, at + 3);
  }
  std::string name = reinterpret_cast<const char*>(words.data());
  name.erase(name.find_last_not_of(' ') + 1);
  name.erase(0, name.find_first_not_of(' '));
  return name;
}

bool cpu_has(std::string_view feature) {
  __builtin_cpu_init();
  // clang-format off
#define REACH_FEATURE(name) if (feature == (name)) return __builtin_cpu_supports(name);
  REACH_FEATURE("sse3") REACH_FEATURE("ssse3") REACH_FEATURE("sse4.1") REACH_FEATURE("sse4.2") REACH_FEATURE("sse4a")
  REACH_FEATURE("popcnt") REACH_FEATURE("lzcnt") REACH_FEATURE("movbe") REACH_FEATURE("bmi") REACH_FEATURE("bmi2")
  REACH_FEATURE("avx") REACH_FEATURE("avx2") REACH_FEATURE("fma") REACH_FEATURE("fma4") REACH_FEATURE("xop")
  REACH_FEATURE("f16c") REACH_FEATURE("gfni") REACH_FEATURE("avxvnni") REACH_FEATURE("avxifma")
  REACH_FEATURE("avx512f") REACH_FEATURE("avx512vl") REACH_FEATURE("avx512bw") REACH_FEATURE("avx512dq")
  REACH_FEATURE("avx512cd") REACH_FEATURE("avx512vbmi") REACH_FEATURE("avx512vbmi2") REACH_FEATURE("avx512ifma")
  REACH_FEATURE("avx512vnni") REACH_FEATURE("avx512bitalg") REACH_FEATURE("avx512vpopcntdq")
  REACH_FEATURE("avx512bf16") REACH_FEATURE("avx512fp16") REACH_FEATURE("avx10.1") REACH_FEATURE("avx10.2")
      // clang-format on
      return true;
}

bool runs_triple(std::string_view triple) { return triple.starts_with("x86_64-") && triple.ends_with("-linux-gnu"); }

std::vector<std::string> cpu_targets() {
  __builtin_cpu_init();
  std::vector<std::string> targets;
  if (__builtin_cpu_supports("x86-64-v4"))
    targets.emplace_back("x86-64-v4");
  if (__builtin_cpu_supports("x86-64-v3"))
    targets.emplace_back("x86-64-v3");
  targets.emplace_back("x86-64");
  return targets;
}

} // namespace reach::drivers::host
