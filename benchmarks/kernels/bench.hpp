// Times one launch under Reach and under its peers, and checks that their results agree.
#pragma once

#include "support/warm_up.hpp"

#include <reach/reach.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <optional>
#include <thread>
#include <tuple>

namespace kernels {
using std::cos, std::erf, std::exp, std::log, std::sin, std::sqrt;
#include "dialect.h"
#include "kernels.cl"
} // namespace kernels

/// An argument as a peer gets it.
struct passed {
  void* value;
  std::size_t size;
  std::size_t array_bytes; ///< If it is a pointer to an array, else 0.
};

/// A launch that waits for itself, and a way to bring its outputs to the array that it was given.
struct prepared {
  std::function<void()> run;
  std::function<void()> fetch = [] {};
};

struct peer {
  std::string name;
  std::function<std::optional<prepared>(const std::string& kernel, const reach_grid& range,
                                        std::vector<passed> arguments)>
      prepare;
};

template <class T>
struct input {
  std::size_t count;
};

#define NAMED(name) std::pair(#name, std::integral_constant<decltype(&kernels::name), &kernels::name>())

class bench {
public:
  /// Ratios are to the first peer. `also` is another of Reach's devices to show.
  bench(reach::device on, std::vector<peer> peers, std::optional<reach::device> also, std::string filter)
      : queue_(on), peers_(std::move(peers)), filter_(std::move(filter)) {
    if (also)
      other_.emplace(*also);
  }

  void heading(const char* title) {
    std::printf("\n%-34s%10s%10s", title, "Reach", "general");
    for (const peer& each : peers_)
      std::printf("%10s", each.name.c_str());
    std::printf("%s%10s\n", other_ ? "    SPIR-V" : "", "ratio");
    ratios_.clear();
    general_ratios_.clear();
  }

  /// The kernel's first parameter gets `outputs` elements of T.
  template <class T, class Kernel, class... Arguments>
  void run(const std::string& title, std::pair<const char*, Kernel> kernel, const reach::grid& range,
           std::size_t outputs, Arguments... given) {
    if (title.find(filter_) == std::string::npos)
      return;
    arrays_.clear();
    seed_ = 0;
    reach::buffer<T> out(queue_, outputs);
    std::tuple arguments{out.data(), make(queue_, given)...};
    const auto launcher = [range](reach::queue& on, auto values) {
      return [&on, range, values] {
        std::apply([&](auto... each) { on.launch<Kernel::value>(range, each...); }, values);
        on.wait();
      };
    };
    // The general image is timed first, before anything could have replaced it.
    std::vector<std::function<void()>> contenders{launcher(queue_, arguments)};
    contenders[0]();
    const double general = std::min(timing::seconds_of(contenders[0]), timing::seconds_of(contenders[0]));
    const std::vector<T> first = queue_.read(out);
    warm_up(contenders[0]);
    check(title + ", specialised", first, queue_.read(out), 0);

    std::vector<passed> list;
    std::apply(
        [&](auto& to, auto&... rest) {
          list = {{&to, sizeof to, outputs * sizeof(T)}, {&rest, sizeof rest, bytes_of(given)}...};
        },
        arguments);
    std::vector<bool> applies;
    for (const peer& each : peers_) {
      queue_.fill(out, T{});
      queue_.wait();
      const std::optional<prepared> launch = each.prepare(kernel.first, range.shape(), list);
      applies.push_back(launch.has_value());
      if (!launch)
        continue;
      launch->run();
      launch->fetch();
      check(title + ", " + each.name, first, queue_.read(out), 1e-3);
      contenders.push_back(launch->run);
    }
    reach::buffer<T> other_out;
    if (other_) {
      seed_ = 0;
      other_out = reach::buffer<T>(*other_, outputs);
      contenders.push_back(launcher(*other_, std::tuple{other_out.data(), make(*other_, given)...}));
      warm_up(contenders.back());
      check(title + ", SPIR-V", first, other_->read(other_out), 1e-3);
    }
    print(title, general,
          queue_.device().info().is_host != 0 ? one_after_another(contenders) : timing::compare(contenders), applies);
  }

  void summary() const {
    if (!ratios_.empty())
      std::printf("geometric mean %.2f (general images alone %.2f), lowest %.2f\n", timing::geometric_mean(ratios_),
                  timing::geometric_mean(general_ratios_), std::ranges::min(ratios_));
  }

  [[nodiscard]] bool all_agree() const { return all_agree_; }

private:
  /// On a CPU, the idle threads of one runtime spin for a while, and would take a core from the next.
  static std::vector<double> one_after_another(const std::vector<std::function<void()>>& contenders) {
    std::vector<double> seconds;
    for (const std::function<void()>& each : contenders) {
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
      seconds.push_back(timing::compare({each}, 11)[0]);
    }
    return seconds;
  }

  template <class T>
  static std::size_t bytes_of(input<T> array) {
    return array.count * sizeof(T);
  }
  static std::size_t bytes_of(auto /*scalar*/) { return 0; }

  /// Reals are from 0 to 1, and integers from 0 to 255.
  template <class T>
  const T* make(reach::queue& on, input<T> array) {
    T* values = reinterpret_cast<T*>(arrays_.emplace_back(on, bytes_of(array), reach::uninitialized).data());
    on.parallel_for(array.count, [values, seed = ++seed_](std::uint64_t i) {
      const std::uint64_t mixed = (i + (seed << 40U)) * 0x9E3779B97F4A7C15U;
      const std::uint64_t bits = (mixed ^ (mixed >> 29U)) * 0xBF58476D1CE4E5B9U >> 44U;
      values[i] =
          std::is_integral_v<T> ? static_cast<T>(bits % 256) : static_cast<T>(static_cast<float>(bits) * 0x1p-20F);
    });
    on.wait();
    return values;
  }
  template <class T>
  static T make(reach::queue& /*on*/, T scalar) {
    return scalar;
  }

  /// Compilers round differently, which can change a few results of a chaotic kernel altogether.
  template <class T>
  void check(const std::string& what, const std::vector<T>& expected, const std::vector<T>& found, double tolerance) {
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < expected.size(); ++i)
      wrong += !(std::abs(1.0 * found[i] - expected[i]) <= tolerance * (1 + std::abs(1.0 * expected[i]))) ? 1 : 0;
    if (static_cast<double>(wrong) > 10 * tolerance * static_cast<double>(expected.size())) {
      std::printf("%s: %zu results differ\n", what.c_str(), wrong);
      all_agree_ = false;
    }
  }

  void print(const std::string& title, double general, const std::vector<double>& seconds,
             const std::vector<bool>& applies) {
    std::printf("%-34s%10.3f%10.3f", title.c_str(), 1000 * seconds[0], 1000 * general);
    auto next = seconds.begin() + 1;
    for (const bool each : applies)
      each ? std::printf("%10.3f", 1000 * *next++) : std::printf("%10s", "");
    if (other_)
      std::printf("%10.3f", 1000 * *next);
    ratios_.push_back(seconds[1] / seconds[0]);
    general_ratios_.push_back(seconds[1] / general);
    std::printf("%10.2f\n", ratios_.back());
    std::fflush(stdout);
  }

  reach::queue queue_;
  std::optional<reach::queue> other_;
  std::vector<peer> peers_;
  std::string filter_;
  std::deque<reach::buffer<char>> arrays_;
  std::uint64_t seed_ = 0;
  std::vector<double> ratios_;
  std::vector<double> general_ratios_;
  bool all_agree_ = true;
};
