// qsort, bsearch, strtol, strtok and <cctype>.
#pragma once
#include <cctype>
#include <cstdlib>
#include <cstring>
inline int by_value(const void* a, const void* b) { return *static_cast<const int*>(a) - *static_cast<const int*>(b); }
inline double run(int i, const double* in) {
  char text[64];
  std::strcpy(text, "17, -0x2A;077");
  std::strncat(text, " 9Z,Qq", 1 + i % 6);
  int numbers[8] = {i % 50, static_cast<int>(in[i % 64] * 9)};
  int count = 2;
  char* rest = nullptr;
  for (const char* word = strtok_r(text, ",; ", &rest); word != nullptr; word = strtok_r(nullptr, ",; ", &rest)) {
    char* end = nullptr;
    numbers[count] = static_cast<int>(std::strtol(word, &end, 0));
    numbers[count++] += std::isalpha(*end) != 0 ? std::tolower(*end) : 0;
  }
  std::qsort(numbers, count, sizeof(int), by_value);
  const int key = i % 64;
  return numbers[i % count] + (std::bsearch(&key, numbers, count, sizeof(int), by_value) != nullptr ? 1000 : 0) +
         std::div(i, 7).rem +
         static_cast<double>(std::strcspn("abcdef", "dx") + std::strlen(std::strrchr("a/b/cd", '/')));
}
