#pragma once

#include "core/launch_plan.hpp"

#include <functional>
#include <list>
#include <set>

namespace reach::core {

struct recorded_launch {
  std::shared_ptr<kernel> code;
  loaded_kernel* loaded = nullptr;
  reach_grid grid{};
  launch_parameter parameter;
  std::vector<std::byte> block;
  bool is_specialized = false; ///< When it was last submitted.

  launch_plan plan(const device& on) {
    return {on.properties(), code->description(), *loaded, grid, parameter.header, block.data()};
  }
};

/// Work that a queue has recorded, with all that it needs to run again. That queue's lock guards it.
class graph {
public:
  struct step {
    const char* category;
    std::string name;
    std::function<void(stream&)> submit;
  };

  graph(device& on, const std::shared_ptr<timeline>& home) : device_(on), home_(home) {}
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() = default;

  [[nodiscard]] device& owner() const { return device_; }
  [[nodiscard]] bool belongs_to(const std::shared_ptr<timeline>& work) const { return home_.lock() == work; }
  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }
  [[nodiscard]] const std::set<std::shared_ptr<kernel>>& kernels() const { return kernels_; }

  void add(step next) { steps_.push_back(std::move(next)); }
  /// Keeps the launch, its kernel and the buffers that its arguments point into.
  recorded_launch& keep(recorded_launch launch);
  /// Keeps the buffer that holds this address, and says whether there is one.
  bool keep_buffer_at(const void* address);
  /// Returns a copy of these bytes on the device, made in the order of `work`.
  void* keep_copy(timeline& work, const void* source, std::size_t bytes);

  /// Throws if memory that it uses has been taken back by its owner.
  void check_borrowed() const;

  /// The driver's own graph of the steps, or null. It is made anew once a kernel in it has been specialised.
  std::shared_ptr<captured_work> captured();

private:
  device& device_;
  std::weak_ptr<timeline> home_;
  std::vector<step> steps_;
  std::list<recorded_launch> launches_;
  std::set<std::shared_ptr<kernel>> kernels_;
  std::map<const void*, allocation> memory_;
  std::set<std::weak_ptr<void>, std::owner_less<>> borrowed_;
  std::shared_ptr<captured_work> captured_;
  bool can_capture_ = true;
};

} // namespace reach::core
