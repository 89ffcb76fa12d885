/* Each queues `launches` launches of the kernel in step.cpp, adding 1, and waits. It returns 0 if that worked. */
#pragma once

#include <reach/reach.h>

#ifdef __cplusplus
extern "C" {
#endif

int launch_from_c(reach_queue* queue, reach_kernel* kernel, int items, int* counts, int launches);
int launch_from_fortran(reach_queue* queue, reach_kernel* kernel, int items, int* counts, int launches);

#ifdef __cplusplus
}
#endif
