#include <reach/kernel.h>

void answer(int* out) { out[reach_global_id(0)] = 42; }
