// Times contenders against each other in one run.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <vector>

namespace timing {

inline double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The median seconds of each contender, which must wait for its own work. They take turns, so that a slow spell of
/// the machine falls on all alike.
inline std::vector<double> compare(const std::vector<std::function<void()>>& contenders, int rounds = 7) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = -1; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      if (const double seconds = seconds_of(contenders[index]); round >= 0)
        samples[index].push_back(seconds);
    }
  }
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

inline double geometric_mean(const std::vector<double>& ratios) {
  double sum = 0;
  for (const double each : ratios)
    sum += std::log(each);
  return std::exp(sum / static_cast<double>(ratios.size()));
}

} // namespace timing
