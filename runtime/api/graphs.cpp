#include "api/boundary.hpp"

using namespace reach;
using namespace reach::api;

struct reach_graph {
  std::unique_ptr<core::graph> recorded;
};

reach_status reach_graph_begin(reach_queue* queue) {
  return guarded([&] { required(queue, "queue").begin_recording(); });
}

reach_status reach_graph_end(reach_queue* queue, reach_graph** graph) {
  return guarded([&] {
    reach_graph*& result = required(graph, "result");
    result = new reach_graph{required(queue, "queue").end_recording()};
  });
}

void reach_graph_destroy(reach_graph* graph) {
  if (graph != nullptr && graph->recorded->owner().is_usable())
    delete graph;
}

int reach_queue_is_recording(reach_queue* queue) {
  bool is_recording = false;
  guarded([&] { is_recording = queue != nullptr && queue->is_recording(); });
  return is_recording ? 1 : 0;
}

reach_status reach_queue_replay(reach_queue* queue, reach_graph* graph) {
  return guarded([&] { required(queue, "queue").replay(*required(graph, "graph").recorded); });
}

reach_status reach_record_plain(reach_queue* queue, const reach_grid* grid, void (*item)(const void*), void* closure,
                                size_t bytes, void (*destroy)(void*)) {
  return guarded([&] {
    std::shared_ptr<void> owned(closure, &required(destroy, "destructor"));
    required(queue, "queue").record_plain(required(grid, "grid"), required(item, "item"), owned, bytes);
  });
}
