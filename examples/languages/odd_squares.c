/* Each group adds up the squares of the odd numbers among its values. docs/languages.md says how to build it. */
#include <reach/kernel.h>

#include <assert.h>

enum { chunk = 8, group_items = 64 };

int32_t sum_of_odd_squares(const int32_t* values, size_t count) {
  int32_t sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum += values[i] % 2 != 0 ? values[i] * values[i] : 0;
  return sum;
}

void odd_squares(const int32_t* values, size_t count, int32_t* sums) {
  int32_t* partial = REACH_LOCAL(int32_t, group_items);
  const size_t first = reach_global_id(0) * chunk;
  assert(first + chunk <= count);
  partial[reach_local_id(0)] = sum_of_odd_squares(values + first, chunk);
  reach_barrier();
  if (reach_local_id(0) == 0) {
    int32_t sum = 0;
    for (size_t i = 0; i < group_items; ++i)
      sum += partial[i];
    sums[reach_group_id(0)] = sum;
  }
}
