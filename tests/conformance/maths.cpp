#include "support/device_test.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace {

DEVICE_SUITE(maths);

// clang-format off
#define INEXACT(X) X(sin(x)) X(cos(x)) X(tan(x)) X(asin(x / 40)) X(acos(x / 40)) X(atan(x)) X(atan2(x, y)) X(sinh(x)) \
  X(cosh(x)) X(tanh(x)) X(asinh(x)) X(acosh(y + 1)) X(atanh(x / 40)) X(exp(x)) X(exp2(x)) X(expm1(x)) X(log(y)) \
  X(log2(y)) X(log10(y)) X(log1p(y)) X(cbrt(x)) X(erf(x)) X(erfc(x / 4)) X(tgamma(y)) X(lgamma(y + 3)) X(pow(y, x / 4)) \
  X(hypot(x, y))
#define EXACT(X) X(sqrt(y)) X(fma(x, y, x)) X(floor(x)) X(ceil(x)) X(trunc(x)) X(round(x)) X(rint(x)) X(nearbyint(x)) \
  X(lround(x)) X(llrint(x)) X(fmod(x, y)) X(remainder(x, y)) X(fabs(x)) X(copysign(y, x)) X(fmin(x, y)) X(fmax(x, y)) \
  X(fdim(x, y)) X(ldexp(x, 5)) X(scalbn(x, -140)) X(logb(y)) X(ilogb(y)) X(nextafter(x, y)) X(fpclassify(x)) \
  X(signbit(x)) X(isnan(x / x)) X(isinf(y / x)) X(max(x / y, y / 3))
#define VALUE(call) static_cast<T>(std::call),
#define NAME(call) #call,
// clang-format on

template <class T>
T signed_input(std::size_t i) {
  return static_cast<T>(static_cast<int>(i) - 256) * static_cast<T>(0.126953125);
}
template <class T>
T positive_input(std::size_t i) {
  return static_cast<T>(1 + (i * 37 % 512)) / 64;
}

template <class T, class Compute>
void expect_within(reach::queue& q, T ulps, const std::vector<const char*>& names, Compute compute) {
  constexpr std::size_t items = 512;
  reach::buffer<decltype(compute(T{}, T{}))> out(q, items);
  q.parallel_for(
      items, [compute, to = out.data()](std::size_t i) { to[i] = compute(signed_input<T>(i), positive_input<T>(i)); });
  const auto found = q.read(out);
  for (std::size_t i = 0; i < items; ++i) {
    const auto expected = compute(signed_input<T>(i), positive_input<T>(i));
    for (std::size_t f = 0; f < names.size(); ++f)
      ASSERT_LE(std::abs(found[i][f] - expected[f]), ulps * std::numeric_limits<T>::epsilon() * std::abs(expected[f]))
          << names[f] << " of " << signed_input<T>(i) << ", " << positive_input<T>(i);
  }
}

template <class T>
void expect_accuracy(reach::queue& q) {
  expect_within<T>(q, 0, {EXACT(NAME)}, [](T x, T y) { return std::array{EXACT(VALUE)}; });
  expect_within<T>(q, 16, {INEXACT(NAME)}, [](T x, T y) { return std::array{INEXACT(VALUE)}; });
}

TEST_P(maths, in_float) { expect_accuracy<float>(q); }
TEST_P(maths, in_double) { expect_accuracy<double>(q); }

TEST_P(maths, large_angles_in_long_double) {
  const auto wave = [](std::size_t i) {
    const long double angle = std::ldexp(1.0L / 3, static_cast<int>(8 * i));
    return static_cast<double>(std::sin(angle) + (2 * std::cos(angle)));
  };
  const std::vector<double> found = evaluate(128, wave);
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_NEAR(found[i], wave(i), 1e-14) << i;
}

TEST_P(maths, long_double_near_its_greatest) {
  const auto found = evaluate(1, [](std::size_t zero) {
    const long double infinity = std::numeric_limits<long double>::infinity();
    return std::array{static_cast<double>(std::atan2(1e4000L + zero, -infinity)),
                      static_cast<double>(std::log(std::cosh(11357.0L + zero)))};
  });
  EXPECT_NEAR(found[0][0], std::numbers::pi, 1e-14);
  EXPECT_NEAR(found[0][1], 11357 - std::numbers::ln2, 1e-10);
}

TEST_P(maths, with_two_results) {
  expect_as_on_host(200, [](std::size_t i) {
    int exponent = 0;
    int quotient = 0;
    double whole = 0;
    const auto x = signed_input<double>(i);
    const std::array parts{std::frexp(x, &exponent), std::modf(x, &whole), std::remquo(x, 1.5, &quotient)};
    return std::array<double, 6>{parts[0], parts[1], parts[2], 1.0 * exponent, whole, 1.0 * (quotient % 8)};
  });
}

TEST_P(maths, odd_and_wide_integers) {
  expect_as_on_host(50, [](std::size_t i) {
    struct [[gnu::packed]] {
      std::uint64_t low : 40, middle : 40, high : 40;
    } fields{i, 0xFFFFFFFFF0U + (i % 16), 3 * i};
    ++fields.middle;
    return std::array<std::uint64_t, 3>{fields.low, fields.middle, fields.high};
  });
  expect_as_on_host(8, [three = 3](std::size_t i) {
    __extension__ const auto large = static_cast<__int128>(1) << (100 + i);
    const auto third = large / three;
    return std::array{static_cast<double>(large), static_cast<double>(third), static_cast<double>(large % three)};
  });
}

} // namespace
