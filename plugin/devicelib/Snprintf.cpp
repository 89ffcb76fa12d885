// snprintf, in the "C" locale. Floating-point digits are exact, as glibc's are; std::to_string relies on it.
#include "Real.h"
#include "format/printf_format.hpp"

#include <cstdarg>

using namespace reach;

namespace {

/// Drops what does not fit, and counts everything.
struct Output {
  char* Start;
  size_t Room;
  size_t Length = 0;

  void put(char Character) {
    if (Length + 1 < Room)
      Start[Length] = Character;
    ++Length;
  }
  void put(const char* Text, int Limit = -1) {
    for (; Limit != 0 && *Text != 0; --Limit)
      put(*Text++);
  }
  void repeat(char Character, long Count) {
    for (; Count > 0; --Count)
      put(Character);
  }
  [[gnu::noinline]] void putNumber(uint64_t Value, unsigned Base, int LeastDigits, bool IsUpper = false) {
    char Digits[22];
    int Count = 0;
    for (; Value != 0; Value /= Base)
      Digits[Count++] = static_cast<char>((Value % Base) + (Value % Base < 10 ? '0' : (IsUpper ? 'A' : 'a') - 10));
    repeat('0', LeastDigits - Count);
    while (Count != 0)
      put(Digits[--Count]);
  }
};

/// The exact decimal digits of a real's magnitude, in limbs of nine.
class Decimal {
public:
  [[gnu::noinline]] explicit Decimal(const Real& X) {
    const int Trailing = X.Significand == 0 ? 0 : __builtin_ctzll(X.Significand);
    int Power = X.Significand == 0 ? 0 : X.Exponent - 63 + Trailing;
    Scale = Power < 0 ? Power : 0;
    for (uint64_t Rest = X.Significand >> Trailing; Rest != 0; Rest /= Limb)
      Limbs[Count++] = Rest % Limb;
    // Halving is multiplying by five and moving the point.
    while (Power != 0) {
      uint64_t Factor = 1;
      for (; Power != 0 && Factor < Limb; Power += Power < 0 ? 1 : -1)
        Factor *= Power < 0 ? 5 : 2;
      uint64_t Carry = 0;
      for (int Index = 0; Index < Count || Carry != 0; ++Index, Carry /= Limb) {
        Carry += Index < Count ? Limbs[Index] * Factor : 0;
        Limbs[Index] = Carry % Limb;
        Count = Index < Count ? Count : Index + 1;
      }
    }
  }

  /// The digit for 10^Place.
  [[gnu::noinline, nodiscard]] char digit(int Place) const {
    const int Index = Place - Scale;
    return static_cast<char>('0' +
                             (Index < 0 || Index / 9 >= Count ? 0 : Limbs[Index / 9] / powerOfTen(Index % 9) % 10));
  }

  [[nodiscard]] int highestPlace() const {
    int Place = Scale + (9 * Count) - 1;
    while (Count != 0 && digit(Place) == '0')
      --Place;
    return Count != 0 ? Place : 0;
  }

  /// Rounds so that the digits from `Place` up are the nearest, or the even one of two.
  [[gnu::noinline]] void round(int Place) {
    bool IsAboveTie = digit(Place - 1) > '5' || digit(Place) % 2 != 0;
    for (int Lower = Scale; Lower < Place - 1; ++Lower)
      IsAboveTie = IsAboveTie || digit(Lower) != '0';
    if (digit(Place - 1) < '5' || !IsAboveTie)
      return;
    uint32_t Carry = powerOfTen((Place - Scale) % 9);
    for (int Index = (Place - Scale) / 9; Carry != 0; ++Index, Carry /= Limb) {
      Carry += Index < Count ? Limbs[Index] : 0;
      Limbs[Index] = Carry % Limb;
      Count = Index < Count ? Count : Index + 1;
    }
  }

private:
  static constexpr uint32_t Limb = 1'000'000'000;
  static uint32_t powerOfTen(int Exponent) {
    uint32_t Power = 1;
    for (; Exponent != 0; --Exponent)
      Power *= 10;
    return Power;
  }

  uint32_t Limbs[1284]; ///< Enough for the smallest long double.
  int Count = 0;
  int Scale = 0;
};

struct Field {
  char Letter = 0;
  int Width = 0;
  int Precision = -1;
  int Bits = 32;
  char Sign = 0;
  bool IsLeft = false;
  bool IsAlternative = false;
  bool HasZeroes = false;

  uint64_t Integer = 0;
  const char* Text = nullptr;
  Real Value;

  [[nodiscard]] bool isUpper() const { return Letter < 'a'; }
  [[nodiscard]] char cased(char Lower) const { return static_cast<char>(isUpper() ? Lower - ('a' - 'A') : Lower); }
};

void putExponent(Output& Out, char Letter, int Exponent, int LeastDigits) {
  Out.put(Letter);
  Out.put(Exponent < 0 ? '-' : '+');
  Out.putNumber(Exponent < 0 ? -Exponent : Exponent, 10, LeastDigits);
}

void putDecimal(Output& Out, const Field& Spec) {
  Decimal Digits(Spec.Value);
  const char Style = static_cast<char>(Spec.Letter | 0x20);
  int Precision = Spec.Precision < 0 ? 6 : Spec.Precision;
  Precision -= Style == 'g' && Precision != 0 ? 1 : 0;
  Digits.round((Style == 'f' ? 0 : Digits.highestPlace()) - Precision);
  const int Highest = Digits.highestPlace();
  const bool IsScientific = Style == 'e' || (Style == 'g' && (Highest < -4 || Highest > Precision));
  const int Point = IsScientific ? Highest : 0;
  int Lowest = (Style == 'f' ? 0 : Highest) - Precision;
  while (Style == 'g' && !Spec.IsAlternative && Lowest < Point && Digits.digit(Lowest) == '0')
    ++Lowest;
  for (int Place = Highest > Point ? Highest : Point; Place >= Lowest; --Place) {
    Out.put(Digits.digit(Place));
    if (Place == Point && (Lowest < Point || Spec.IsAlternative))
      Out.put('.');
  }
  if (IsScientific)
    putExponent(Out, Spec.cased('e'), Highest, 2);
}

void putHexadecimal(Output& Out, const Field& Spec) {
  constexpr int Places = 16;
  Uint128 Fixed = Uint128{Spec.Value.Significand} << 1U;
  if (Spec.Precision >= 0 && Spec.Precision < Places) {
    const Uint128 Unit = Uint128{1} << (4 * (Places - Spec.Precision));
    Fixed = (Fixed + (Unit / 2) - ((Fixed & Unit) == 0 ? 1 : 0)) & -Unit;
  }
  Out.putNumber(static_cast<uint64_t>(Fixed >> 64U), 16, 1);
  auto Fraction = static_cast<uint64_t>(Fixed);
  if (Fraction != 0 || Spec.Precision > 0 || Spec.IsAlternative)
    Out.put('.');
  for (int Place = 0; Fraction != 0 || Place < Spec.Precision; ++Place, Fraction <<= 4U)
    Out.putNumber(Fraction >> 60U, 16, 1, Spec.isUpper());
  putExponent(Out, Spec.cased('p'), Spec.Value.Exponent, 1);
}

/// With `Zeroes` between its sign or prefix and its digits.
[[gnu::noinline]] void putField(Output& Out, const Field& Spec, long Zeroes) {
  const char Style = static_cast<char>(Spec.Letter | 0x20);
  if (Spec.Sign != 0)
    Out.put(Spec.Sign);
  if (Spec.Text) {
    Out.put(Spec.Text, Spec.Precision);
    return;
  }
  if (Style == 'a' || Style == 'p' || (Style == 'x' && Spec.IsAlternative && Spec.Integer != 0))
    Out.put(Spec.isUpper() ? "0X" : "0x");
  Out.repeat('0', Zeroes);
  if (Style == 'a') {
    putHexadecimal(Out, Spec);
  } else if (Style >= 'e' && Style <= 'g') {
    putDecimal(Out, Spec);
  } else if (Style == 'c') {
    Out.put(static_cast<char>(Spec.Integer));
  } else {
    int Digits = Spec.Precision < 0 ? 1 : Spec.Precision;
    if (Style == 'o' && Spec.IsAlternative) {
      const int Needed = ((__builtin_clzg(Spec.Integer, 64) ^ 63) / 3) + 2;
      Digits = Spec.Integer == 0 ? (Digits > 1 ? Digits : 1) : Digits > Needed ? Digits : Needed;
    }
    Out.putNumber(Spec.Integer, Style == 'o' ? 8 : Style == 'x' || Style == 'p' ? 16 : 10, Digits, Spec.isUpper());
  }
}

Field readFlags(const char* At, const format::printf_conversion& Conversion, va_list Arguments) {
  Field Spec{.Letter = Conversion.end[-1], .Precision = Conversion.precision};
  for (bool IsWidth = true; At != Conversion.end; ++At) {
    IsWidth = IsWidth && *At != '.';
    Spec.HasZeroes = Spec.HasZeroes || (IsWidth && *At == '0' && Spec.Width == 0);
    Spec.Width = IsWidth && *At >= '0' && *At <= '9' ? (Spec.Width * 10) + (*At - '0') : Spec.Width;
    Spec.IsLeft = Spec.IsLeft || *At == '-';
    Spec.IsAlternative = Spec.IsAlternative || *At == '#';
    Spec.Sign = *At == '+' || (*At == ' ' && Spec.Sign == 0) ? *At : Spec.Sign;
    Spec.Bits /= *At == 'h' ? 2 : 1;
  }
  if (Conversion.star_width) {
    const int Given = va_arg(Arguments, int);
    Spec.IsLeft = Spec.IsLeft || Given < 0;
    Spec.Width = Given < 0 ? -Given : Given;
  }
  if (Conversion.star_precision)
    Spec.Precision = va_arg(Arguments, int);
  return Spec;
}

void readValue(Field& Spec, format::printf_argument Kind, va_list Arguments) {
  using enum format::printf_argument;
  if (Kind == real || Kind == long_real) {
    Spec.Value = Kind == real ? unpack(va_arg(Arguments, double)) : unpack(va_arg(Arguments, Uint128), Extended);
    Spec.Sign = Spec.Value.IsNegative ? '-' : Spec.Sign;
    if (Spec.Value.Kind >= RealKind::Infinite) {
      Spec.Text =
          Spec.Value.Kind == RealKind::Infinite ? (Spec.isUpper() ? "INF" : "inf") : (Spec.isUpper() ? "NAN" : "nan");
      Spec.Precision = -1;
    }
    return;
  }
  const bool IsSigned = Spec.Letter == 'd' || Spec.Letter == 'i';
  Spec.Sign = IsSigned ? Spec.Sign : '\0';
  Spec.HasZeroes = Spec.HasZeroes && Spec.Precision < 0 && Spec.Letter != 'c';
  if (Kind == string) {
    Spec.Text = va_arg(Arguments, const char*);
    Spec.Text = Spec.Text ? Spec.Text : "(null)";
    return;
  }
  const int Unused = Kind == integer ? 64 - Spec.Bits : 0;
  const uint64_t Top = (Kind == integer ? va_arg(Arguments, unsigned) : va_arg(Arguments, uint64_t)) << Unused;
  const bool IsNegative = IsSigned && (Top >> 63U) != 0;
  Spec.Sign = IsNegative ? '-' : Spec.Sign;
  Spec.Integer = (IsNegative ? -Top : Top) >> Unused;
  Spec.Text = Kind == pointer && Top == 0 ? "(nil)" : nullptr;
}

} // namespace

#define REACH_FORMATS(Symbol, Limit, ...)                                                                              \
  int Symbol(__VA_ARGS__, const char* Format, ...) noexcept {                                                          \
    va_list Arguments;                                                                                                 \
    va_start(Arguments, Format);                                                                                       \
    const int Length = vsnprintf(To, Limit, Format, Arguments);                                                        \
    va_end(Arguments);                                                                                                 \
    return Length;                                                                                                     \
  }

extern "C" {

[[gnu::noinline]] int vsnprintf(char* To, size_t Room, const char* Format, va_list Arguments) noexcept {
  Output Out{To, Room};
  while (*Format != 0) {
    if (*Format != '%') {
      Out.put(*Format++);
      continue;
    }
    const format::printf_conversion Conversion = format::parse_conversion(Format);
    if (Conversion.argument == format::printf_argument::none) {
      Out.put(Format, Format[1] == '%' ? 1 : static_cast<int>(Conversion.end - Format));
    } else {
      Field Spec = readFlags(Format, Conversion, Arguments);
      readValue(Spec, Conversion.argument, Arguments);
      Output Measure{nullptr, 0};
      if (Spec.Width != 0)
        putField(Measure, Spec, 0);
      const long Padding = Spec.Width - static_cast<long>(Measure.Length);
      const bool HasZeroes = Spec.HasZeroes && !Spec.IsLeft && !Spec.Text;
      Out.repeat(' ', Spec.IsLeft || HasZeroes ? 0 : Padding);
      putField(Out, Spec, HasZeroes ? Padding : 0);
      Out.repeat(' ', Spec.IsLeft ? Padding : 0);
    }
    Format = Conversion.end;
  }
  if (Room != 0)
    To[Out.Length < Room ? Out.Length : Room - 1] = 0;
  return static_cast<int>(Out.Length);
}

int vsprintf(char* To, const char* Format, va_list Arguments) noexcept {
  return vsnprintf(To, SIZE_MAX, Format, Arguments);
}
int __vsnprintf_chk(char* To, size_t Room, int /*Level*/, size_t /*Size*/, const char* Format,
                    va_list Arguments) noexcept {
  return vsnprintf(To, Room, Format, Arguments);
}

REACH_FORMATS(snprintf, Room, char* To, size_t Room)
REACH_FORMATS(sprintf, SIZE_MAX, char* To)
REACH_FORMATS(__snprintf_chk, Room, char* To, size_t Room, int /*Level*/, size_t /*Size*/)
REACH_FORMATS(__sprintf_chk, Size, char* To, int /*Level*/, size_t Size)
}
