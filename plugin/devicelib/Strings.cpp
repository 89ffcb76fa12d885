// <cstring>, and <cctype> in the "C" locale. No header declares them here, since C++'s overload some.
#include "Support.h"

using namespace reach;

namespace {

unsigned char byteAt(const void* Bytes, size_t Index) { return static_cast<const unsigned char*>(Bytes)[Index]; }
bool isBetween(int C, char First, char Last) { return C >= First && C <= Last; }

template <class Char>
size_t boundedLength(const Char* Text, size_t Limit) {
  size_t Length = 0;
  while (Length != Limit && Text[Length] != 0)
    ++Length;
  return Length;
}

template <class Fold>
int compareText(const char* Left, const char* Right, size_t Limit, Fold Folded) {
  for (size_t Index = 0; Index != Limit; ++Index) {
    const int Difference = Folded(byteAt(Left, Index)) - Folded(byteAt(Right, Index));
    if (Difference != 0 || Left[Index] == 0)
      return Difference;
  }
  return 0;
}

REACH_AT_CALLER inline size_t checked(size_t Bytes, size_t Room) {
  if (Bytes > Room)
    fail<Failure::abort>("a buffer overflowed");
  return Bytes;
}

} // namespace

extern "C" {

void* malloc(size_t Bytes) noexcept;

int isupper(int C) noexcept { return isBetween(C, 'A', 'Z'); }
int islower(int C) noexcept { return isBetween(C, 'a', 'z'); }
int isdigit(int C) noexcept { return isBetween(C, '0', '9'); }
int isgraph(int C) noexcept { return isBetween(C, '!', '~'); }
int isprint(int C) noexcept { return isBetween(C, ' ', '~'); }
int isalpha(int C) noexcept { return isupper(C) | islower(C); }
int isalnum(int C) noexcept { return isalpha(C) | isdigit(C); }
int ispunct(int C) noexcept { return isgraph(C) != 0 && isalnum(C) == 0; }
int isxdigit(int C) noexcept { return isdigit(C) != 0 || isBetween(C, 'a', 'f') || isBetween(C, 'A', 'F'); }
int isblank(int C) noexcept { return C == ' ' || C == '\t'; }
int isspace(int C) noexcept { return C == ' ' || isBetween(C, '\t', '\r'); }
int iscntrl(int C) noexcept { return isBetween(C, 0, ' ' - 1) || C == '\x7F'; }
int tolower(int C) noexcept { return isupper(C) != 0 ? C - 'A' + 'a' : C; }
int toupper(int C) noexcept { return islower(C) != 0 ? C - 'a' + 'A' : C; }

void* memcpy(void* To, const void* From, size_t Bytes) noexcept { return __builtin_memcpy(To, From, Bytes); }
void* memmove(void* To, const void* From, size_t Bytes) noexcept { return __builtin_memmove(To, From, Bytes); }
void* memset(void* To, int Byte, size_t Bytes) noexcept { return __builtin_memset(To, Byte, Bytes); }
void* mempcpy(void* To, const void* From, size_t Bytes) noexcept {
  return static_cast<char*>(memcpy(To, From, Bytes)) + Bytes;
}
void bzero(void* To, size_t Bytes) noexcept { memset(To, 0, Bytes); }

int memcmp(const void* Left, const void* Right, size_t Bytes) noexcept {
  for (size_t Index = 0; Index != Bytes; ++Index) {
    if (byteAt(Left, Index) != byteAt(Right, Index))
      return byteAt(Left, Index) - byteAt(Right, Index);
  }
  return 0;
}
int bcmp(const void* Left, const void* Right, size_t Bytes) noexcept { return memcmp(Left, Right, Bytes); }

const void* memchr(const char* Bytes, int Wanted, size_t Count) noexcept {
  for (; Count != 0; --Count, ++Bytes) {
    if (*Bytes == static_cast<char>(Wanted))
      return Bytes;
  }
  return nullptr;
}

const void* memrchr(const char* Bytes, int Wanted, size_t Count) noexcept {
  while (Count-- != 0) {
    if (Bytes[Count] == static_cast<char>(Wanted))
      return Bytes + Count;
  }
  return nullptr;
}

const void* memmem(const char* Bytes, size_t Count, const void* Wanted, size_t Length) noexcept {
  for (size_t Start = 0; Start + Length <= Count; ++Start) {
    if (memcmp(Bytes + Start, Wanted, Length) == 0)
      return Bytes + Start;
  }
  return nullptr;
}

size_t strnlen(const char* Text, size_t Limit) noexcept { return boundedLength(Text, Limit); }
size_t strlen(const char* Text) noexcept { return boundedLength(Text, SIZE_MAX); }
size_t wcslen(const wchar_t* Text) noexcept { return boundedLength(Text, SIZE_MAX); }

int strncmp(const char* Left, const char* Right, size_t Limit) noexcept {
  return compareText(Left, Right, Limit, [](int C) { return C; });
}
int strncasecmp(const char* Left, const char* Right, size_t Limit) noexcept {
  return compareText(Left, Right, Limit, [](int C) { return tolower(C); });
}
int strcmp(const char* Left, const char* Right) noexcept { return strncmp(Left, Right, SIZE_MAX); }
int strcoll(const char* Left, const char* Right) noexcept { return strcmp(Left, Right); }
int strcasecmp(const char* Left, const char* Right) noexcept { return strncasecmp(Left, Right, SIZE_MAX); }

const void* strchr(const char* Text, int Wanted) noexcept { return memchr(Text, Wanted, strlen(Text) + 1); }
const void* strrchr(const char* Text, int Wanted) noexcept { return memrchr(Text, Wanted, strlen(Text) + 1); }
const void* strstr(const char* Text, const char* Wanted) noexcept {
  return memmem(Text, strlen(Text), Wanted, strlen(Wanted));
}

size_t strspn(const char* Text, const char* Set) noexcept {
  size_t Length = 0;
  while (Text[Length] != 0 && strchr(Set, Text[Length]))
    ++Length;
  return Length;
}

size_t strcspn(const char* Text, const char* Set) noexcept {
  size_t Length = 0;
  while (!strchr(Set, Text[Length]))
    ++Length;
  return Length;
}

const char* strpbrk(const char* Text, const char* Set) noexcept {
  Text += strcspn(Text, Set);
  return *Text != 0 ? Text : nullptr;
}

char* strtok_r(char* Text, const char* Separators, char** Rest) noexcept {
  char* Token = Text ? Text : *Rest;
  Token += strspn(Token, Separators);
  *Rest = Token + strcspn(Token, Separators);
  if (*Token == 0)
    return nullptr;
  if (**Rest != 0)
    *(*Rest)++ = 0;
  return Token;
}

extern char* reach_item_tokens;
char* strtok(char* Text, const char* Separators) noexcept { return strtok_r(Text, Separators, &reach_item_tokens); }

char* stpcpy(char* To, const char* From) noexcept {
  return static_cast<char*>(mempcpy(To, From, strlen(From) + 1)) - 1;
}
char* strcpy(char* To, const char* From) noexcept { return static_cast<char*>(memcpy(To, From, strlen(From) + 1)); }

char* strncpy(char* To, const char* From, size_t Room) noexcept {
  const size_t Length = strnlen(From, Room);
  memset(mempcpy(To, From, Length), 0, Room - Length);
  return To;
}

char* strncat(char* To, const char* From, size_t Limit) noexcept {
  *static_cast<char*>(mempcpy(To + strlen(To), From, strnlen(From, Limit))) = 0;
  return To;
}
char* strcat(char* To, const char* From) noexcept { return strncat(To, From, SIZE_MAX); }

REACH_AT_CALLER char* strndup(const char* Text, size_t Limit) noexcept {
  auto* Copy = static_cast<char*>(malloc(strnlen(Text, Limit) + 1));
  *Copy = 0;
  return strncat(Copy, Text, Limit);
}
REACH_AT_CALLER char* strdup(const char* Text) noexcept { return strndup(Text, SIZE_MAX); }

// What _FORTIFY_SOURCE calls.
REACH_AT_CALLER void* __memcpy_chk(void* To, const void* From, size_t Bytes, size_t Room) noexcept {
  return memcpy(To, From, checked(Bytes, Room));
}
REACH_AT_CALLER void* __mempcpy_chk(void* To, const void* From, size_t Bytes, size_t Room) noexcept {
  return mempcpy(To, From, checked(Bytes, Room));
}
REACH_AT_CALLER void* __memmove_chk(void* To, const void* From, size_t Bytes, size_t Room) noexcept {
  return memmove(To, From, checked(Bytes, Room));
}
REACH_AT_CALLER void* __memset_chk(void* To, int Byte, size_t Bytes, size_t Room) noexcept {
  return memset(To, Byte, checked(Bytes, Room));
}
REACH_AT_CALLER char* __strncpy_chk(char* To, const char* From, size_t Bytes, size_t Room) noexcept {
  return strncpy(To, From, checked(Bytes, Room));
}
REACH_AT_CALLER char* __strcpy_chk(char* To, const char* From, size_t Room) noexcept {
  return __strncpy_chk(To, From, strlen(From) + 1, Room);
}
REACH_AT_CALLER char* __stpcpy_chk(char* To, const char* From, size_t Room) noexcept {
  return __strcpy_chk(To, From, Room) + strlen(From);
}
REACH_AT_CALLER char* __strncat_chk(char* To, const char* From, size_t Limit, size_t Room) noexcept {
  checked(strlen(To) + strnlen(From, Limit) + 1, Room);
  return strncat(To, From, Limit);
}
REACH_AT_CALLER char* __strcat_chk(char* To, const char* From, size_t Room) noexcept {
  return __strncat_chk(To, From, SIZE_MAX, Room);
}
}
