#pragma once

#include "core/driver.hpp"
#include "core/trace.hpp"

#include <deque>
#include <functional>

namespace reach::core {

std::string name_of_launch(std::string_view kernel, const reach_grid& grid);
std::string name_of_bytes(std::size_t bytes);

/// Times a queue's work with the device's own clock, and reports each piece once it is done.
class queue_trace {
public:
  queue_trace(const char* device_id, stream& on);

  void measure(const char* category, std::string name, const std::function<void(stream&)>& submit);
  /// Call it when the stream is idle. It also sets the device's clock by the host's again.
  void flush();

private:
  struct piece {
    trace::span span; ///< With the times at which the host submitted it, until the device's are known.
    std::unique_ptr<marker> start;
    std::unique_ptr<marker> end;
  };

  void report_finished();

  stream& stream_;
  std::string track_;
  std::deque<piece> pending_;
  /// CUDA gives intervals as floats, so each is measured from the marker before it.
  std::unique_ptr<marker> latest_;
  double latest_seconds_ = 0;
};

} // namespace reach::core
