// std::string, short and long.
#pragma once
#include <string>
inline double run(int i, const double* in) {
  std::string s = "item " + std::to_string(i * 7919) + ':';
  for (int k = 0; k < i % 30; ++k)
    s += static_cast<char>('a' + static_cast<int>(in[k] * 5));
  s.insert(2, "--");
  s.replace(s.find(':'), 1, " = ");
  s.reserve(100);
  s.replace(8 + (i % 3), i % 4, s, 1 + (i % 9), i % 7); // By a part of itself.
  s += std::to_string(std::stoul("4000000000") + std::stoull(std::to_string(i)));
  const std::string tail = s.substr(s.size() / 2);
  double total = static_cast<double>(s.rfind('e')) + (tail < s ? 0.5 : 0) + std::stoi(s.substr(7, 3));
  for (const char c : tail)
    total = total * 0.9 + c;
  return total;
}
