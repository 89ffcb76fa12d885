// The heat equation on an insulated plate, written with windows. Usage: heat [picture.png]
#include "support/picture.hpp"

#include <reach/reach.hpp>

namespace nd = reach::nd;

int main(int count, char** arguments) try {
  constexpr int height = 240;
  constexpr int width = 360;
  constexpr int steps = 200;

  // At first a ring and some scattered spots are hot.
  const auto y = nd::unsqueeze<1>(nd::linspace(-1.0F, 1.0F, height));
  const auto x = nd::linspace(-1.5F, 1.5F, width);
  const auto ring = nd::as<float>(abs(hypot(x, y) - 0.6F) < 0.05F);
  const auto spots = 300 * nd::as<float>(nd::random_uniform(1, height, width) < 0.0003F);

  reach::queue q;
  auto now = reach::evaluate(q, ring + spots);
  reach::device_array<float, 2> next(q, now.shape());
  const double heat_before = reach::reduce(q, now.view(), 0.0);

  // Repeating the edge lets no heat out.
  const auto diffuse = [](auto w) {
    return w(1, 1) + (0.2F * (w(0, 1) + w(2, 1) + w(1, 0) + w(1, 2) - (4 * w(1, 1))));
  };
  for (int step = 0; step != steps; ++step) {
    reach::assign(q, next.view(), nd::map(nd::windows<3, 3>(nd::padded<nd::border::clamp>(now.view(), 1)), diffuse));
    std::swap(now, next);
  }

  const double heat_after = reach::reduce(q, now.view(), 0.0);
  const float hottest = reach::reduce(q, now.view(), 0.0F, reach::max_of());
  reach::buffer<std::uint8_t> pixels(q, now.size());
  reach::assign(q, nd::view(pixels, height, width), 255 * sqrt(now.view() / hottest));
  const char* path = count > 1 ? arguments[1] : "heat.png";
  write_png(path, {width, height, q.read(pixels)});
  std::printf("%d steps on %s: total heat %.1f before and %.1f after; wrote %s\n", steps, q.device().id().c_str(),
              heat_before, heat_after, path);
  return std::abs(heat_after - heat_before) < 1e-4 * heat_before ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "heat: %s\n", problem.what());
  return 1;
}
