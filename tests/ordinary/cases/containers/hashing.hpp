// std::hash of strings and reals, and a set of strings.
// Not with: libc++ (the host needs a newer libc++.so than other packages may have installed)
#pragma once
#include <string>
#include <string_view>
#include <unordered_set>
inline double run(int i, const double* in) {
  const std::string_view text = "the quick brown fox jumps over the lazy dog, twice or even three times over";
  std::unordered_set<std::string> words;
  for (int k = 0; k < 12; ++k)
    words.emplace(text.substr((k * i) % 20, 1 + k % 3 * 9));
  return static_cast<double>(std::hash<std::string_view>()(text.substr(0, i % 75)) % 1009 +
                             std::hash<double>()(in[i % 64]) % 101 + words.size() * 3 + words.begin()->size());
}
