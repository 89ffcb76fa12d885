#pragma once

#include "core/error.hpp"
#include "core/os.hpp"

#include <memory>

namespace reach::drivers::host {

/// Zeroed, page-aligned memory that costs nothing until it is touched.
class pages {
public:
  pages() = default;
  explicit pages(std::size_t bytes) : data_(static_cast<std::byte*>(os::map_pages(bytes)), unmap{bytes}) {
    if (!data_)
      core::fail("cannot allocate ", bytes, " bytes of working memory for a kernel on the host");
  }

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? data_.get_deleter().bytes : 0; }

private:
  struct unmap {
    std::size_t bytes;
    void operator()(std::byte* data) const { os::unmap_pages(data, bytes); }
  };
  std::unique_ptr<std::byte, unmap> data_;
};

} // namespace reach::drivers::host
