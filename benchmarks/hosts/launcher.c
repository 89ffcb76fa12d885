#include "launchers.h"

int launch_from_c(reach_queue* queue, reach_kernel* kernel, int items, int* counts, int launches) {
  for (int launch = 0; launch < launches; ++launch) {
    const reach_grid grid = {.items = {(uint64_t)items, 1, 1}};
    const reach_argument arguments[] = {reach_int32(1), reach_pointer(counts)};
    if (reach_launch(queue, kernel, &grid, arguments, 2) != REACH_OK)
      return 1;
  }
  return reach_queue_wait(queue);
}
