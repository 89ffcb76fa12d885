// Runs one case, the header REACH_CASE, on every device and compares it with the same call on the host.
#include REACH_CASE

#include "../support/tested_devices.hpp"

namespace {

constexpr int items = 256;

/// A case may ask for less than the default by defining it.
#ifndef CASE_TOLERANCE
#define CASE_TOLERANCE 1e-5
#endif

bool matches(reach::device device, const std::vector<double>& input) {
  reach::queue queue(device);
  const reach::buffer<double> in(queue, input);
  reach::buffer<double> out(queue, items);
  queue.parallel_for(items,
                     [from = in.data(), to = out.data()](std::size_t i) { to[i] = run(static_cast<int>(i), from); });
  const std::vector<double> found = queue.read(out);
  for (int i = 0; i < items; ++i) {
    const double expected = run(i, input.data());
    if (!(std::abs(found[i] - expected) <= CASE_TOLERANCE * (1 + std::abs(expected)))) {
      std::printf("%s: item %d is %.17g, not %.17g\n", device.info().id, i, found[i], expected);
      return false;
    }
  }
  std::printf("%s: ok\n", device.info().id);
  return true;
}

} // namespace

int main() {
  std::vector<double> input(64);
  for (std::size_t k = 0; k < input.size(); ++k)
    input[k] = 0.25 + (static_cast<double>(k * 37 % 64) / 16);
  bool all_match = true;
  for (const std::string& id : tested_devices()) {
    all_match = matches(reach::device(id.c_str()), input) && all_match;
    std::fflush(stdout);
  }
  return all_match ? 0 : 1;
}
