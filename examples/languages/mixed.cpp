// The same kernel in C++, around a function that any of the other languages' files supplies.
#include <reach/kernel.hpp>

#include <cassert>
#include <cstdint>

extern "C" std::int32_t sum_of_odd_squares(const std::int32_t* values, std::size_t count);

[[reach::kernel]] void mixed(const std::int32_t* values, [[maybe_unused]] std::size_t count, std::int32_t* sums) {
  constexpr std::size_t per_group = 512;
  assert((reach::group_id() + 1) * per_group <= count);
  if (reach::local_id() == 0)
    sums[reach::group_id()] = sum_of_odd_squares(values + (reach::group_id() * per_group), per_group);
}
