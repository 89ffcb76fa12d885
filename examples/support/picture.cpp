#include "support/picture.hpp"

#include <png.h>
#include <turbojpeg.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>

namespace {

using bytes = std::vector<unsigned char>;

picture blank(std::int64_t width, std::int64_t height) {
  if (width * height > std::int64_t{1} << 30U)
    throw std::runtime_error("it has more than 2^30 pixels");
  return {static_cast<int>(width), static_cast<int>(height), bytes(static_cast<std::size_t>(width * height))};
}

picture decode_png(const bytes& file) {
  png_image header{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_imagep)> owner(&header, png_image_free);
  if (png_image_begin_read_from_memory(&header, file.data(), file.size()) != 0) {
    picture image = blank(header.width, header.height);
    header.format = PNG_FORMAT_GRAY;
    // Both dark and light drawings show against it, where the rest is transparent.
    const png_color background{128, 128, 128};
    if (png_image_finish_read(&header, &background, image.pixels.data(), 0, nullptr) != 0)
      return image;
  }
  throw std::runtime_error(std::string("the PNG is damaged: ") + header.message);
}

picture decode_jpeg(const bytes& file) {
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  int width = 0;
  int height = 0;
  if (tjDecompressHeader(decoder.get(), const_cast<unsigned char*>(file.data()), file.size(), &width, &height) == 0) {
    picture image = blank(width, height);
    if (tjDecompress2(decoder.get(), file.data(), file.size(), image.pixels.data(), 0, 0, 0, TJPF_GRAY,
                      TJFLAG_STOPONWARNING) == 0)
      return image;
  }
  throw std::runtime_error(std::string("the JPEG is damaged or of an unsupported kind: ") +
                           tjGetErrorStr2(decoder.get()));
}

} // namespace

picture read_picture(const std::string& path) try {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem)
    throw std::runtime_error(problem.message());
  bytes file(size);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(file.data()), static_cast<std::streamsize>(size)))
    throw std::runtime_error(std::strerror(errno));
  if (size >= 8 && png_sig_cmp(file.data(), 0, 8) == 0)
    return decode_png(file);
  if (size >= 2 && file[0] == 0xFF && file[1] == 0xD8)
    return decode_jpeg(file);
  throw std::runtime_error("it is neither a PNG nor a JPEG");
} catch (const std::runtime_error& problem) {
  throw std::runtime_error("cannot read '" + path + "': " + problem.what());
}

void write_png(const std::string& path, const picture& image) {
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_GRAY,
                   .flags = PNG_IMAGE_FLAG_FAST};
  if (png_image_write_to_file(&header, path.c_str(), 0, image.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write '" + path + "': " + header.message);
}
