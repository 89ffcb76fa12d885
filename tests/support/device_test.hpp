// A GoogleTest fixture whose tests run once on every device. An absent driver has no tests; a broken one fails them.
#pragma once

#include "support/tested_devices.hpp"

#include <reach/reach.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

class device_test : public testing::TestWithParam<std::string> {
protected:
  /// What `compute(i)` returns on the device for each item.
  template <class Compute>
  auto evaluate(std::size_t items, Compute compute) {
    reach::buffer<decltype(compute(items))> results(q, items);
    q.parallel_for(items, [compute, to = results.data()](std::size_t i) { to[i] = compute(i); });
    return q.read(results);
  }

  /// Expects the device to compute exactly what the host does.
  template <class Compute>
  void expect_as_on_host(std::size_t items, Compute compute) {
    std::vector<decltype(compute(items))> expected;
    expected.reserve(items);
    for (std::size_t i = 0; i < items; ++i)
      expected.push_back(compute(i));
    EXPECT_EQ(evaluate(items, compute), expected);
  }

  void expect_usable() {
    expect_as_on_host(3, [](std::size_t i) { return i + 1; });
  }

  /// The failure that the next wait reports.
  reach::kernel_error next_failure() {
    try {
      q.wait();
    } catch (const reach::kernel_error& failure) {
      return failure;
    }
    throw std::logic_error("no item failed");
  }

  [[nodiscard]] const reach_device_info& info() const { return q.device().info(); }

  reach::queue q{GetParam().c_str()};
};

/// Matches a callable that throws a reach::error whose message has all these parts.
template <class... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<reach::error>(testing::AllOf(testing::HasSubstr(""), testing::HasSubstr(parts)...));
}

template <class T>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::string test_name_of_device(const testing::TestParamInfo<std::string>& device) {
  std::string name = device.param;
  std::ranges::replace(name, ':', '_');
  return name;
}

/// Declares a suite for TEST_P.
#define DEVICE_SUITE(name)                                                                                             \
  using name = device_test;                                                                                            \
  INSTANTIATE_TEST_SUITE_P(, name, testing::ValuesIn(tested_devices()), test_name_of_device)
