// Views to and from libc++'s std::mdspan. It exits with 0 if they agree.
#include <reach/reach.hpp>

#if __has_include(<mdspan>)
#include <mdspan>

int main() {
  namespace nd = reach::nd;
  using sizes = std::dextents<int, 2>;
  int elements[6] = {};
  reach::queue q;
  reach::assign(q, nd::view(std::mdspan<int, sizes, std::layout_left>(elements, 2, 3)), nd::iota(2, 3));
  q.wait();
  const auto back =
      nd::to_mdspan<std::mdspan<int, sizes, std::layout_stride>>(nd::transposed(nd::view(elements, 3, 2)));
  try {
    nd::to_mdspan<std::mdspan<int, sizes>>(nd::transposed(nd::view(elements, 3, 2)));
  } catch (const reach::error& problem) {
    const bool says_why = std::string_view(problem.what()).contains("cannot have extent 2 and stride 1 in axis 0");
    return says_why && elements[1] == 3 && back[1, 2] == 5 && back[0, 1] == 1 ? 0 : 1;
  }
  return 2;
}
#endif
