#include "core/trace.hpp"

#include "core/error.hpp"
#include "core/os.hpp"
#include "core/os_files.hpp"

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

namespace reach::core::trace {
namespace {

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char each : text) {
    std::array<char, 8> escaped{each};
    if (each == '"' || each == '\\' || static_cast<unsigned char>(each) < ' ')
      std::snprintf(escaped.data(), escaped.size(), "\\u%04x", each);
    result += escaped.data();
  }
  return result + '"';
}

/// In Chrome's trace format. The file is complete JSON after every event, so it survives a crash.
class timeline_file {
public:
  explicit timeline_file(std::string path) {
    if (const std::size_t place = path.find("%p"); place != std::string::npos)
      path.replace(place, 2, std::to_string(getpid()));
    file_ = std::fopen(os::expand_home(path).c_str(), "we");
    if (file_ == nullptr)
      std::fprintf(stderr, "reach: cannot write the trace '%s': %s\n", path.c_str(), os::last_problem().c_str());
  }

  void add(const span& finished) {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr || generation_ != os::fork_generation())
      return;
    const std::string track = finished.track.empty() ? concat("thread ", os::thread_id()) : finished.track;
    const auto [known, is_new] = tracks_.try_emplace(track, tracks_.size() + 1);
    const std::string place = concat(R"("pid":)", getpid(), R"(,"tid":)", known->second);
    if (is_new)
      write(concat(R"({"ph":"M","name":"thread_name",)", place, R"(,"args":{"name":)", quoted(track), "}}"));
    // std::to_string would use the locale's decimal mark.
    const auto microseconds = [](double time) { return concat(static_cast<std::int64_t>(time * 1e9), "e-3"); };
    write(concat(R"({"ph":"X","cat":)", quoted(finished.category), R"(,"name":)", quoted(finished.name), ",", place,
                 R"(,"ts":)", microseconds(finished.start), R"(,"dur":)", microseconds(finished.end - finished.start),
                 "}"));
  }

private:
  void write(const std::string& event) {
    std::fprintf(file_, "%s\n%s]", std::exchange(is_empty_, false) ? "[" : ",", event.c_str());
    std::fseek(file_, -1, SEEK_CUR);
  }

  std::mutex mutex_;
  std::FILE* file_;
  unsigned generation_ = os::fork_generation();
  bool is_empty_ = true;
  std::map<std::string, std::size_t> tracks_;
};

struct settings {
  bool logs = !os::environment("REACH_LOG").empty() && os::environment("REACH_LOG") != "0";
  timeline_file* timeline =
      os::environment("REACH_TRACE").empty() ? nullptr : new timeline_file(os::environment("REACH_TRACE"));
};

const settings& configured() {
  static const settings read;
  return read;
}

} // namespace

bool is_on() { return configured().logs || configured().timeline != nullptr; }

double seconds() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void report(const span& finished) {
  if (configured().logs)
    std::fprintf(stderr, "reach: %s %s%s%s (%.3f ms)\n", finished.category, finished.name.c_str(),
                 finished.track.empty() ? "" : " on ", finished.track.c_str(), 1000 * (finished.end - finished.start));
  if (configured().timeline != nullptr)
    configured().timeline->add(finished);
}

} // namespace reach::core::trace
