// What REACH_LOG prints, and the timeline that REACH_TRACE writes.
#pragma once

#include <string>

namespace reach::core::trace {

bool is_on();
/// Since the first call.
double seconds();

struct span {
  const char* category;
  std::string name;
  double start = 0;
  double end = 0;
  std::string track; ///< Empty for the calling thread.
};

void report(const span& finished);

/// Reports the time for which it lives.
class activity {
public:
  activity(const char* category, std::string name)
      : span_{.category = category, .name = std::move(name), .start = seconds()} {}
  activity(const activity&) = delete;
  activity& operator=(const activity&) = delete;
  ~activity() {
    span_.end = seconds();
    report(span_);
  }

  void rename(std::string name) { span_.name = std::move(name); }

private:
  span span_;
};

} // namespace reach::core::trace
