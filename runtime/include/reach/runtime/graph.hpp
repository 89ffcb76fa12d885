#pragma once

#include <reach/runtime/handle.hpp>

namespace reach {

/// Launches, copies and fills that a queue has recorded, from queue::record_graph. It keeps their kernels, and the
/// buffers that they were given. It is safe to destroy while a replay is queued.
class graph {
public:
  graph() = default;

  template <class Work>
  graph(reach_queue* queue, Work&& work) {
    struct recording {
      reach_queue* queue;
      ~recording() {
        if (reach_graph* abandoned = nullptr; queue != nullptr && reach_graph_end(queue, &abandoned) == REACH_OK)
          reach_graph_destroy(abandoned);
      }
    };
    detail::check(reach_graph_begin(queue));
    recording open{queue};
    std::forward<Work>(work)();
    handle_ = owner(reach_graph_end, std::exchange(open.queue, nullptr));
  }

  [[nodiscard]] reach_graph* handle() const noexcept { return handle_.get(); }

private:
  using owner = detail::handle<reach_graph, reach_graph_destroy>;
  owner handle_;
};

} // namespace reach
