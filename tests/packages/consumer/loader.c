/* loader MODULE: prints what its kernel `answer` writes. It needs only the runtime. */
#include <reach/reach.h>

#include <stdio.h>
#include <stdlib.h>

static void check(reach_status status) {
  if (status == REACH_OK)
    return;
  fprintf(stderr, "%s\n", reach_last_error());
  exit(1);
}

int main(int count, char** words) {
  reach_device* device = NULL;
  reach_queue* queue = NULL;
  reach_module* loaded = NULL;
  reach_kernel* kernel = NULL;
  reach_buffer* out = NULL;
  int result = 0;
  check(reach_device_find(NULL, &device));
  check(reach_queue_create(device, &queue));
  check(reach_module_load(device, words[count - 1], &loaded));
  check(reach_module_find_kernel(loaded, "answer", &kernel));
  check(reach_buffer_create(queue, sizeof result, REACH_MEMORY_DEVICE, &out));

  const reach_grid grid = {.items = {1, 1, 1}};
  const reach_argument arguments[] = {reach_pointer(reach_buffer_data(out))};
  check(reach_launch(queue, kernel, &grid, arguments, 1));
  check(reach_queue_copy(queue, &result, reach_buffer_data(out), sizeof result));
  check(reach_queue_wait(queue));
  printf("%d\n", result);

  reach_buffer_destroy(out);
  reach_module_destroy(loaded);
  reach_queue_destroy(queue);
}
