// launch MODULE KERNEL [COUNT]: runs one of this folder's kernels, and checks its sums. With a count below 2048 the
// kernel finds that it has too few values, and fails in its language's way.
#include <reach/reach.hpp>

#include <cstdint>
#include <cstdio>
#include <numeric>

int main(int count, char** words) try {
  if (count < 3)
    throw reach::error("usage: launch MODULE KERNEL [COUNT]");
  constexpr std::size_t groups = 4, group_items = 64, per_group = 8 * group_items;
  std::vector<std::int32_t> numbers(groups * per_group);
  std::iota(numbers.begin(), numbers.end(), -1000); // NOLINT(modernize-use-ranges): that is C++23.
  std::vector<std::int32_t> expected(groups);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    expected[i / per_group] += numbers[i] % 2 != 0 ? numbers[i] * numbers[i] : 0;

  reach::queue q;
  reach::buffer<std::int32_t> values(q, numbers), sums(q, groups);
  const auto m = reach::module::load(q.device(), words[1]);
  q.launch(m.kernel(words[2]), reach::grid{{groups * group_items}, {group_items}}, values.data(),
           count > 3 ? std::stoul(words[3]) : values.size(), sums.data());
  const bool is_right = q.read(sums) == expected;
  std::printf("%s sums on %s\n", is_right ? "right" : "wrong", q.device().id().c_str());
  return is_right ? 0 : 1;
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
