#pragma once

#include "core/kernel.hpp"

namespace reach::core {

/// One queue's copy of a kernel's format::data_block.
class kernel_data {
public:
  kernel_data(device& on, const kernel& source);

  /// Brings the snapshots of globals up to date, in the order of `work`, and returns the block.
  void* refresh(const kernel& source, timeline& work);

  /// Makes the next `refresh` start afresh: a failed item may have left a static half initialised.
  void invalidate() { is_current_ = false; }

private:
  [[nodiscard]] bool has_changed(const kernel& source) const;
  [[nodiscard]] std::string build(const kernel& source) const;
  [[nodiscard]] std::string relocate_pointers(const kernel& source, const format::snapshot& variable,
                                              std::string& block) const;

  device& device_;
  allocation memory_;
  std::string seen_; ///< The globals as last read, each at its offset in the block.
  bool is_current_ = false;
};

} // namespace reach::core
