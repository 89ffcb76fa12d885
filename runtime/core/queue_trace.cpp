#include "core/queue_trace.hpp"

#include "core/error.hpp"
#include "core/geometry.hpp"

#include <algorithm>
#include <atomic>

namespace reach::core {

std::string name_of_launch(std::string_view kernel, const reach_grid& grid) {
  return concat(kernel, " [", to_string(std::to_array(grid.items)), "]");
}

std::string name_of_bytes(std::size_t bytes) { return concat(bytes, bytes == 1 ? " byte" : " bytes"); }

queue_trace::queue_trace(const char* device_id, stream& on) : stream_(on) {
  static std::atomic<unsigned> queues{0};
  track_ = concat(device_id, " queue ", ++queues);
  flush();
}

void queue_trace::measure(const char* category, std::string name, const std::function<void(stream&)>& submit) {
  piece next{.span = {.category = category, .name = std::move(name), .start = trace::seconds(), .track = track_},
             .start = stream_.record()};
  submit(stream_);
  next.end = stream_.record();
  next.span.end = trace::seconds();
  pending_.push_back(std::move(next));
  report_finished();
}

void queue_trace::report_finished() {
  for (; !pending_.empty() && pending_.front().end->is_done(); pending_.pop_front()) {
    auto& [span, start, end] = pending_.front();
    try {
      const double idle = std::max(start->seconds_since(*latest_), 0.0);
      const double busy = std::max(end->seconds_since(*start), 0.0);
      span.start = latest_seconds_ + idle;
      span.end = latest_seconds_ = span.start + busy;
      latest_ = std::move(end);
    } catch (const error&) { // An adopted OpenCL queue may have been made without profiling.
      span.name += " (time to submit)";
    }
    trace::report(span);
  }
}

void queue_trace::flush() {
  report_finished();
  latest_ = stream_.record();
  latest_->wait();
  latest_seconds_ = std::max(trace::seconds(), latest_seconds_);
}

} // namespace reach::core
