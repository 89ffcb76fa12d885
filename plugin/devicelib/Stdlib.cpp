// Integer arithmetic, integer parsing, sorting and searching from <cstdlib>.
#include "Support.h"

#include <cerrno>
#include <climits>

extern "C" int isspace(int) noexcept;

namespace {

template <class T>
struct Division {
  T Quotient;
  T Remainder;
};

using Comparison = int (*)(const void*, const void*);

unsigned digitValue(char C) {
  const int Lower = C | 0x20;
  if (C >= '0' && C <= '9')
    return C - '0';
  return Lower >= 'a' && Lower <= 'z' ? Lower - 'a' + 10 : UINT_MAX;
}

unsigned long parseInteger(const char* Text, const char** End, unsigned Base, bool IsSigned, bool IsC23 = false) {
  const char* At = Text;
  while (isspace(*At) != 0)
    ++At;
  const bool IsNegative = *At == '-';
  At += *At == '-' || *At == '+' ? 1 : 0;
  if ((Base == 0 || Base == 16) && At[0] == '0' && (At[1] | 0x20) == 'x' && digitValue(At[2]) < 16) {
    At += 2;
    Base = 16;
  } else if (IsC23 && (Base == 0 || Base == 2) && At[0] == '0' && (At[1] | 0x20) == 'b' && digitValue(At[2]) < 2) {
    At += 2;
    Base = 2;
  } else if (Base == 0) {
    Base = *At == '0' ? 8 : 10;
  }
  const unsigned long Limit = IsSigned ? static_cast<unsigned long>(LONG_MAX) + (IsNegative ? 1 : 0) : ULONG_MAX;
  unsigned long Value = 0;
  bool Overflowed = false;
  for (; digitValue(*At) < Base; Text = ++At)
    Overflowed = Overflowed || __builtin_mul_overflow(Value, Base, &Value) ||
                 __builtin_add_overflow(Value, digitValue(*At), &Value);
  if (End)
    *End = Text;
  if (!Overflowed && Value <= Limit)
    return IsNegative ? -Value : Value;
  errno = ERANGE;
  return Limit;
}

void swapBytes(char* Left, char* Right, size_t Size) {
  for (size_t Index = 0; Index != Size; ++Index) {
    const char Kept = Left[Index];
    Left[Index] = Right[Index];
    Right[Index] = Kept;
  }
}

void siftDown(char* Heap, size_t Root, size_t Count, size_t Size, Comparison Compare) {
  for (size_t Child = (2 * Root) + 1; Child < Count; Root = Child, Child = (2 * Root) + 1) {
    if (Child + 1 < Count && Compare(Heap + (Child * Size), Heap + ((Child + 1) * Size)) < 0)
      ++Child;
    if (Compare(Heap + (Root * Size), Heap + (Child * Size)) >= 0)
      return;
    swapBytes(Heap + (Root * Size), Heap + (Child * Size), Size);
  }
}

} // namespace

extern "C" {

int abs(int X) noexcept { return __builtin_abs(X); }
long labs(long X) noexcept { return __builtin_labs(X); }
long llabs(long X) noexcept { return labs(X); }
long imaxabs(long X) noexcept { return labs(X); }

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
Division<int> div(int X, int Y) noexcept { return {X / Y, X % Y}; }
Division<long> ldiv(long X, long Y) noexcept { return {X / Y, X % Y}; }
Division<long> lldiv(long X, long Y) noexcept { return ldiv(X, Y); }

unsigned long strtoul(const char* Text, const char** End, int Base) noexcept {
  return parseInteger(Text, End, Base, false);
}
unsigned long strtoull(const char* Text, const char** End, int Base) noexcept { return strtoul(Text, End, Base); }
long strtol(const char* Text, const char** End, int Base) noexcept {
  return static_cast<long>(parseInteger(Text, End, Base, true));
}
long strtoll(const char* Text, const char** End, int Base) noexcept { return strtol(Text, End, Base); }
// The headers of glibc 2.38 and later call these.
unsigned long __isoc23_strtoul(const char* Text, const char** End, int Base) noexcept {
  return parseInteger(Text, End, Base, false, true);
}
unsigned long __isoc23_strtoull(const char* Text, const char** End, int Base) noexcept {
  return __isoc23_strtoul(Text, End, Base);
}
long __isoc23_strtol(const char* Text, const char** End, int Base) noexcept {
  return static_cast<long>(parseInteger(Text, End, Base, true, true));
}
long __isoc23_strtoll(const char* Text, const char** End, int Base) noexcept {
  return __isoc23_strtol(Text, End, Base);
}
long atol(const char* Text) noexcept { return strtol(Text, nullptr, 10); }
long atoll(const char* Text) noexcept { return atol(Text); }
int atoi(const char* Text) noexcept { return static_cast<int>(atol(Text)); }

void qsort(char* Elements, size_t Count, size_t Size, Comparison Compare) {
  for (size_t Root = Count / 2; Root-- != 0;)
    siftDown(Elements, Root, Count, Size, Compare);
  for (; Count > 1; --Count) {
    swapBytes(Elements, Elements + ((Count - 1) * Size), Size);
    siftDown(Elements, 0, Count - 1, Size, Compare);
  }
}

const void* bsearch(const void* Key, const char* Elements, size_t Count, size_t Size, Comparison Compare) {
  while (Count != 0) {
    const char* Middle = Elements + (Count / 2 * Size);
    const int Order = Compare(Key, Middle);
    if (Order == 0)
      return Middle;
    Elements = Order > 0 ? Middle + Size : Elements;
    Count = Order > 0 ? (Count - 1) / 2 : Count / 2;
  }
  return nullptr;
}
}
