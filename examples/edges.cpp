// edges [IMAGE [OUTPUT]]: denoises a PNG or JPEG, finds its edges, and writes them to a PNG.
// With no image, a first kernel renders one with GLM, which knows nothing of Reach.
#include "support/picture.hpp"

#include <glm/glm.hpp>
#include <reach/reach.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>

namespace {

using pixel = std::uint8_t;

/// Pixels on the device. Reading past an edge gives the edge.
struct plane {
  pixel* pixels;
  int width;
  int height;

  [[nodiscard]] pixel& at(int x, int y) const {
    return pixels[(static_cast<std::ptrdiff_t>(std::clamp(y, 0, height - 1)) * width) + std::clamp(x, 0, width - 1)];
  }
};

struct sphere {
  glm::vec3 centre;
  float radius;

  /// How far along a ray its surface is.
  [[nodiscard]] std::optional<float> hit(glm::vec3 from, glm::vec3 direction) const {
    const float along = glm::dot(centre - from, direction);
    const float depth = (radius * radius) + (along * along) - glm::dot(centre - from, centre - from);
    return depth > 0 && along > 0 ? std::optional(along - std::sqrt(depth)) : std::nullopt;
  }
};

// Nearest first. Kernels read globals as any other code does.
const std::array<sphere, 3> spheres{{{{1.3F, -0.5F, 3.4F}, 0.5F}, {{-1.7F, -0.3F, 4.2F}, 0.7F}, {{0, 0, 5}, 1}}};

float brightness(glm::vec3 ray) {
  const glm::vec3 light = glm::normalize(glm::vec3(-1, 2, -1.5F));
  for (const sphere& each : spheres) {
    if (const auto distance = each.hit({0, 0, 0}, ray))
      return 0.15F + (0.8F * glm::max(0.0F, glm::dot(glm::normalize(*distance * ray - each.centre), light)));
  }
  if (ray.y > -0.06F)
    return 0.6F;
  const glm::vec3 ground = ray / -ray.y;
  const bool is_shaded =
      std::ranges::any_of(spheres, [&](const sphere& each) { return each.hit(ground, light).has_value(); });
  return (glm::mod(glm::floor(ground.x) + glm::floor(ground.z), 2.0F) < 1 ? 0.8F : 0.45F) * (is_shaded ? 0.4F : 1.0F);
}

void render(plane to, int x, int y) {
  const glm::vec3 ray = glm::normalize(glm::vec3(x - (to.width / 2), (to.height / 2) - y, to.height));
  std::minstd_rand noise(static_cast<unsigned>((y * to.width) + x) * 2654435761U);
  noise.discard(2);
  to.at(x, y) = static_cast<pixel>(noise() % 50 == 0 ? static_cast<float>(noise() % 256) : 255 * brightness(ray));
}

/// Replaces each pixel with the median of those around it.
void denoise(plane from, plane to, int x, int y) {
  std::array<pixel, 9> around{};
  for (int k = 0; k < 9; ++k)
    around[k] = from.at(x + (k % 3) - 1, y + (k / 3) - 1);
  std::ranges::nth_element(around, around.begin() + 4);
  to.at(x, y) = around[4];
}

constexpr int tile_side = 16;

/// Sobel's operator. A group first copies its tile, with a border, to local memory.
[[reach::kernel]] void find_edges(plane from, plane to) {
  constexpr int side = tile_side + 2;
  auto& tile = reach::local<int[side][side]>();
  const auto left = static_cast<int>(reach::group_id(0) * tile_side);
  const auto top = static_cast<int>(reach::group_id(1) * tile_side);
  const auto x = static_cast<int>(reach::local_id(0));
  const auto y = static_cast<int>(reach::local_id(1));
  for (int k = (y * tile_side) + x; k < side * side; k += tile_side * tile_side)
    tile[k / side][k % side] = from.at(left + (k % side) - 1, top + (k / side) - 1);
  reach::barrier();

  int across = 0;
  int down = 0;
  for (int k = 0; k < 3; ++k) {
    across += (k == 1 ? 2 : 1) * (tile[y + k][x + 2] - tile[y + k][x]);
    down += (k == 1 ? 2 : 1) * (tile[y + 2][x + k] - tile[y][x + k]);
  }
  if (left + x < to.width && top + y < to.height)
    to.at(left + x, top + y) =
        static_cast<pixel>(std::min(255.0F, std::sqrt(static_cast<float>((across * across) + (down * down)))));
}

/// Runs it twice and prints the second time, which leaves out loading the kernel.
void timed(reach::queue& q, const char* name, const auto& launch) {
  launch();
  const reach::event start = q.record();
  launch();
  std::printf("%-8s %8.3f ms\n", name, 1000 * q.record().seconds_since(start));
}

void run(const char* input, const std::string& output) {
  if (std::error_code absent; input != nullptr && std::filesystem::equivalent(input, output, absent))
    throw std::runtime_error("the result would overwrite '" + output + "'; name another file after the image");
  picture image = input != nullptr ? read_picture(input) : picture{1280, 720, std::vector<pixel>(1280UL * 720)};
  reach::queue q;
  std::printf("device   %s (%s)\nimage    %d x %d\n", q.device().id().c_str(), q.device().name().c_str(), image.width,
              image.height);

  reach::buffer<pixel> noisy_pixels(q, image.pixels), clean_pixels(q, image.pixels.size()),
      edge_pixels(q, image.pixels.size());
  const plane noisy{noisy_pixels.data(), image.width, image.height};
  const plane clean{clean_pixels.data(), image.width, image.height};
  const plane edges{edge_pixels.data(), image.width, image.height};
  const reach::grid all{{image.width, image.height}};
  const auto whole_tiles = [](int pixels) { return (pixels + tile_side - 1) / tile_side * tile_side; };
  const reach::grid tiles{{whole_tiles(image.width), whole_tiles(image.height)}, {tile_side, tile_side}};

  if (input == nullptr)
    timed(q, "render", [&] { q.parallel_for(all, [noisy](int x, int y) { render(noisy, x, y); }); });
  timed(q, "denoise", [&] { q.parallel_for(all, [noisy, clean](int x, int y) { denoise(noisy, clean, x, y); }); });
  timed(q, "edges", [&] { q.launch<find_edges>(tiles, clean, edges); });

  image.pixels = q.read(edge_pixels);
  write_png(output, image);
  std::printf("wrote    %s\n", output.c_str());
}

} // namespace

int main(int count, char** words) {
  try {
    run(count > 1 ? words[1] : nullptr, count > 2 ? words[2] : "edges.png");
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "edges: %s\n", problem.what());
    return 1;
  }
}
