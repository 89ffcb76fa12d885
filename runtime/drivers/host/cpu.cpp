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
