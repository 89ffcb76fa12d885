// Reads and writes the examples' pictures. Failures are std::runtime_errors that name the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Grey pixels, row by row.
struct picture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

/// Reads a PNG or JPEG file of up to 2^30 pixels. What is transparent becomes mid-grey.
picture read_picture(const std::string& path);
void write_png(const std::string& path, const picture& image);
