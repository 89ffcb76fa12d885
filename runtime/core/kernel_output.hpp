#pragma once

#include "core/device.hpp"

namespace reach::core {

/// The log that a queue's kernels print to.
class kernel_output {
public:
  kernel_output(device& on, timeline& work);

  [[nodiscard]] abi::output_log* log() const { return static_cast<abi::output_log*>(memory_.data()); }

  /// Waits for `work`, prints the log to stdout and empties it.
  void flush(timeline& work) const;

private:
  void clear(timeline& work) const;

  allocation memory_;
};

} // namespace reach::core
