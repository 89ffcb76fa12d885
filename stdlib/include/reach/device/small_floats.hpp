// 16-bit floats. Arithmetic is done in float and rounded once, to nearest even.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace reach {
namespace detail {

struct half_format {
  static constexpr int digits = 11;

  static constexpr std::uint16_t encode(auto value) {
    return std::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
  }
  static constexpr float decode(std::uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }
};

struct bfloat_format {
  static constexpr int digits = 8;

  static constexpr std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFFU) > 0x7F800000U;
    return static_cast<std::uint16_t>((is_nan ? bits | 0x400000U : bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U);
  }
  /// Goes to float by rounding to odd, so that the second rounding is the only one that counts.
  static constexpr std::uint16_t encode(auto number) {
    const auto value = static_cast<double>(number);
    const auto near = static_cast<float>(value);
    const bool overshot = value < 0 ? near < value : near > value;
    return encode(std::bit_cast<float>((std::bit_cast<std::uint32_t>(near) - overshot) | (near != value)));
  }
  static constexpr float decode(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

} // namespace detail

/// Two of one type give that type. With any other number it acts as a float.
template <class Format>
class small_float {
public:
  small_float() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  constexpr small_float(Number value) : bits_(Format::encode(value)) {}
  template <class Other>
  constexpr explicit small_float(small_float<Other> value) : small_float(static_cast<float>(value)) {}

  constexpr operator float() const { return Format::decode(bits_); }

  static constexpr small_float from_bits(unsigned bits) {
    return std::bit_cast<small_float>(static_cast<std::uint16_t>(bits));
  }
  [[nodiscard]] constexpr std::uint16_t bits() const { return bits_; }

  constexpr small_float operator-() const { return from_bits(bits_ ^ 0x8000U); }

#define REACH_SMALL_FLOAT_OPERATOR(symbol)                                                                             \
  template <std::same_as<small_float> Same>                                                                            \
  friend constexpr small_float operator symbol(Same left, Same right) {                                                \
    return static_cast<float>(left) symbol static_cast<float>(right);                                                  \
  }                                                                                                                    \
  constexpr small_float& operator symbol## = (float right) { return *this = static_cast<float>(*this) symbol right; }

  REACH_SMALL_FLOAT_OPERATOR(+)
  REACH_SMALL_FLOAT_OPERATOR(-)
  REACH_SMALL_FLOAT_OPERATOR(*)
  REACH_SMALL_FLOAT_OPERATOR(/)
#undef REACH_SMALL_FLOAT_OPERATOR

private:
  std::uint16_t bits_;
};

/// IEEE binary16.
using half = small_float<detail::half_format>;
/// The top half of a float.
using bfloat16 = small_float<detail::bfloat_format>;

} // namespace reach

template <class Format> // NOLINTNEXTLINE(bugprone-std-namespace-modification): the standard allows this one.
struct std::numeric_limits<reach::small_float<Format>> : std::numeric_limits<float> {
private:
  using type = reach::small_float<Format>;
  static constexpr unsigned fraction_bits = Format::digits - 1;
  static constexpr unsigned infinite = 0x7FFFU >> fraction_bits << fraction_bits;
  static constexpr unsigned bias = infinite >> (fraction_bits + 1);

public:
  static constexpr bool is_iec559 = std::is_same_v<type, reach::half>;
  static constexpr int digits = Format::digits;
  static constexpr int digits10 = (digits - 1) * 301 / 1000;
  static constexpr int max_digits10 = 2 + (digits * 301 / 1000);
  static constexpr int max_exponent = bias + 1;
  static constexpr int min_exponent = 3 - max_exponent;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;
  static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;

  static constexpr type min() noexcept { return type::from_bits(1U << fraction_bits); }
  static constexpr type max() noexcept { return type::from_bits(infinite - 1); }
  static constexpr type lowest() noexcept { return -max(); }
  static constexpr type epsilon() noexcept { return type::from_bits((bias - fraction_bits) << fraction_bits); }
  static constexpr type round_error() noexcept { return type::from_bits((bias - 1) << fraction_bits); }
  static constexpr type denorm_min() noexcept { return type::from_bits(1); }
  static constexpr type infinity() noexcept { return type::from_bits(infinite); }
  static constexpr type quiet_NaN() noexcept { return type::from_bits(infinite | 1U << (fraction_bits - 1)); }
  static constexpr type signaling_NaN() noexcept { return type::from_bits(infinite | 1U); }
};
