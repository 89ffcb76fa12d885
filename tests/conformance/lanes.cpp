// Kernels whose items the host runs as the lanes of vectors in special ways.
#include "support/device_test.hpp"

#include <array>
#include <cstdint>
#include <limits>

namespace {

DEVICE_SUITE(lanes);

constexpr std::size_t items = 1000; // Some whole vectors, and a part of one.

/// Runs `step(i, array, other)` for each item, on the device and in a loop. `other` is the same array.
template <class T, std::size_t Length, class Step>
void expect_same_elements(reach::queue& q, Step step) {
  std::vector<T> expected(items * Length);
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = static_cast<T>(i * 37 % 101);
  reach::buffer<T> values(q, expected.size());
  q.write(values, expected);
  q.parallel_for(items, [step, array = values.data(), other = values.data()](std::size_t i) { step(i, array, other); });
  for (std::size_t i = 0; i < items; ++i)
    step(i, expected.data(), expected.data());
  EXPECT_EQ(q.read(values), expected) << Length << " fields of " << sizeof(T) << " bytes";
}

template <class T, std::size_t Length>
void expect_same_fields(reach::queue& q) {
  expect_same_elements<T, Length>(q, [](std::size_t i, T* to, const T* from) {
    std::array<T, Length> fields{};
    for (std::size_t k = 0; k < Length; ++k)
      fields[k] = from[(Length * i) + k];
    for (std::size_t k = 0; k < Length; ++k)
      to[(Length * i) + k] = static_cast<T>(fields[(k + 1) % Length] + fields[0]);
  });
  expect_same_elements<T, Length>(q, [](std::size_t i, T* to, const T* from) {
    const auto sum = static_cast<T>(from[(Length * i) + 1] + (2 * from[Length * i]));
    if (sum > 60) {
      to[(Length * i) + Length - 1] = static_cast<T>(from[(Length * i) + Length - 2] + 1);
      to[Length * i] = sum;
    }
  });
}

TEST_P(lanes, items_use_all_or_some_fields_of_their_elements) {
  expect_same_fields<std::uint8_t, 3>(q);
  expect_same_fields<std::uint16_t, 4>(q);
  expect_same_fields<float, 7>(q);
  expect_same_fields<double, 2>(q);
}

TEST_P(lanes, fields_keep_their_order_where_pointers_overlap) {
  expect_same_elements<int, 2>(q, [](std::size_t i, int* array, const int* other) {
    array[2 * i] = static_cast<int>(i);
    const int second = other[(2 * i) + 1];
    array[(2 * i) + 1] = second + other[2 * i];
  });
  expect_same_elements<int, 3>(q, [](std::size_t i, int* array, int* other) {
    const int first = array[3 * i];
    other[(3 * i) + 1] = first + 5;
    array[3 * i] = array[(3 * i) + 1];
    other[3 * i] = 9;
    array[(3 * i) + 2] = first;
  });
}

template <class T>
void expect_repeats(reach::queue& q) {
  const std::vector<T> values = counting<T>(items + 2);
  const reach::buffer<T> in(q, values);
  const auto read = [](const T* from, std::size_t i, int shift) {
    const auto at = [from](auto index) { return static_cast<long>(from[index]); };
    const int shifted = static_cast<int>(i) + shift;
    return at(i / 2) + (3 * at((i + 1) / 3 * 2)) + (5 * at((i & ~3U) + 1)) + (7 * at((shifted / 5) + 10)) +
           (11 * at((shifted >> 1) + 20)) + (i % 64 < 50 ? 13 * at(i / 7) : 0);
  };
  reach::buffer<long> out(q, items);
  q.parallel_for(
      items, [read, to = out.data(), from = in.data(), shift = -37](std::size_t i) { to[i] = read(from, i, shift); });
  const std::vector<long> found = q.read(out);
  for (std::size_t i = 0; i < items; ++i)
    ASSERT_EQ(found[i], read(values.data(), i, -37)) << i << " of " << sizeof(T) << " bytes";
}

TEST_P(lanes, neighbouring_items_read_the_same_element) {
  expect_repeats<std::uint8_t>(q);
  expect_repeats<std::int16_t>(q);
  expect_repeats<float>(q);
  expect_repeats<double>(q);
}

TEST_P(lanes, a_transpose_covers_its_range) {
  constexpr std::size_t width = 133, height = 71;
  const reach::buffer<int> in(q, counting<int>(width * height));
  reach::buffer<int> out(q, width * height);
  const auto transpose = [](int* to, const int* from, std::size_t rows) {
    to[(reach::global_id(1) * width) + reach::global_id(0)] += from[(reach::global_id(0) * rows) + reach::global_id(1)];
  };
  q.launch(reach::grid{{width, height}}, transpose, out.data(), in.data(), reach::specialize(height));
  std::vector<int> expected(width * height);
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = static_cast<int>((i % width * height) + (i / width));
  EXPECT_EQ(q.read(out), expected);
}

TEST_P(lanes, a_private_array_that_all_items_fill_alike) {
  expect_as_on_host(items, [](std::size_t i) {
    std::array<int, 4> zeros{}; // A constant would not be private.
    return zeros[i * i % 4];
  });
}

template <auto... Divisors>
auto quotients_and_remainders(std::size_t i) {
  using number = std::common_type_t<decltype(Divisors)...>;
  const std::uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15U;
  const number value = i == 0   ? std::numeric_limits<number>::min()
                       : i == 1 ? std::numeric_limits<number>::max()
                                : static_cast<number>(bits) >> (i % 64);
  std::uint64_t digest = 0;
  ((digest = (digest * 31) + static_cast<std::uint64_t>(value / Divisors) +
             (7 * static_cast<std::uint64_t>(value % Divisors))),
   ...);
  return digest;
}

TEST_P(lanes, wide_integers_are_divided_by_constants) {
  expect_as_on_host(items, [](std::size_t i) {
    return quotients_and_remainders<3UL, 7UL, 14UL, 1000003UL, (1UL << 40U) + 1, INT64_MAX - 2UL, UINT64_MAX - 4>(i);
  });
  expect_as_on_host(items, [](std::size_t i) {
    return quotients_and_remainders<3L, -7L, 8L, -16L, 1000003L, INT64_MAX, INT64_MIN + 1>(i);
  });
}

} // namespace
