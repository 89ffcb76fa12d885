// printf copies its format and arguments to the queue's log, and the host prints them.
#include "Support.h"
#include "format/printf_format.hpp"

#include <cstdarg>

using namespace reach;

namespace {

/// With no place to write to, it only counts.
struct RecordWriter {
  char* Start = nullptr;
  uint64_t Bytes = 0;

  void put(const void* From, size_t Count) {
    if (Start)
      __builtin_memcpy(Start + Bytes, From, Count);
    Bytes += Count;
  }
  template <class T>
  T put(T Value) {
    put(&Value, sizeof Value);
    return Value;
  }
  void putText(const char* Text, int Limit) {
    for (; Limit != 0 && *Text != 0; --Limit)
      put(*Text++);
    put('\0');
  }
};

[[gnu::noinline]] uint64_t writeRecord(char* To, uint64_t Length, const char* Format, va_list Original) {
  va_list Arguments;
  va_copy(Arguments, Original);
  RecordWriter Out{To};
  Out.put(Length);
  Out.putText(Format, -1);
  while (*Format != 0) {
    if (*Format != '%') {
      ++Format;
      continue;
    }
    const format::printf_conversion Conversion = format::parse_conversion(Format);
    Format = Conversion.end;
    if (Conversion.star_width)
      Out.put(va_arg(Arguments, int));
    const int Precision = Conversion.star_precision ? Out.put(va_arg(Arguments, int)) : Conversion.precision;
    switch (Conversion.argument) {
    case format::printf_argument::none:
      break;
    case format::printf_argument::integer:
      Out.put(va_arg(Arguments, int));
      break;
    case format::printf_argument::long_integer:
    case format::printf_argument::pointer:
    case format::printf_argument::real: // Variadic arguments are all in one buffer, whatever their kind.
      Out.put(va_arg(Arguments, uint64_t));
      break;
    case format::printf_argument::long_real:
      Out.put(va_arg(Arguments, Uint128));
      break;
    case format::printf_argument::string: {
      const char* Text = va_arg(Arguments, const char*);
      Out.putText(Text ? Text : "(null)", Precision);
      break;
    }
    }
  }
  va_end(Arguments);
  return Out.Bytes;
}

[[gnu::noinline]] bool log(const char* Format, va_list Arguments) {
  abi::output_log* Log = inGlobalMemory(reach_item_output);
  const uint64_t Bytes = writeRecord(nullptr, 0, Format, Arguments);
  const uint64_t Start = __atomic_fetch_add(&Log->used, Bytes, __ATOMIC_RELAXED);
  char* Record = reinterpret_cast<char*>(Log + 1) + Start;
  if (Start + Bytes <= Log->capacity)
    writeRecord(Record, Bytes, Format, Arguments);
  else if (Start + sizeof Bytes <= Log->capacity)
    __builtin_memset(Record, 0, sizeof Bytes);
  return Start + Bytes <= Log->capacity;
}

} // namespace

// Their results are 0, since the length of the text is not known until the host makes it.
#define REACH_PRINTS(Symbol, ...)                                                                                      \
  int print##Symbol(__VA_ARGS__, ...) asm(#Symbol);                                                                    \
  REACH_AT_CALLER int print##Symbol(__VA_ARGS__, ...) {                                                                \
    va_list Arguments;                                                                                                 \
    va_start(Arguments, Format);                                                                                       \
    const int Result = vprintf(Format, Arguments);                                                                     \
    va_end(Arguments);                                                                                                 \
    return Result;                                                                                                     \
  }

extern "C" {

REACH_AT_CALLER int vprintf(const char* Format, va_list Arguments) {
  if (!log(Format, Arguments))
    fail<Failure::output_full>();
  return 0;
}

REACH_PRINTS(printf, const char* Format)
REACH_PRINTS(__printf_chk, int /*Level*/, const char* Format)

REACH_AT_CALLER int __vprintf_chk(int /*Level*/, const char* Format, va_list Arguments) {
  return vprintf(Format, Arguments);
}
REACH_AT_CALLER int puts(const char* Text) { return printprintf("%s\n", Text); }
REACH_AT_CALLER int putchar(int Character) { return printprintf("%c", Character) + Character; }
}
