// A lazy view as the argument of a custom kernel: one sub-group sums each row of a slice of 3 * cos(x). The cosines
// are computed as the kernel reads them, so there is no temporary.
#include <reach/reach.hpp>

namespace nd = reach::nd;

template <nd::viewable Matrix>
[[reach::kernel]] void sum_rows(Matrix matrix, nd::view_of<float, 1> sums) {
  const std::size_t subgroups = reach::global_size() / reach::subgroup_size();
  for (std::size_t row = reach::global_id() / reach::subgroup_size(); row < matrix.extent(0); row += subgroups) {
    float sum = 0;
    for (std::size_t column = reach::subgroup_lane(); column < matrix.extent(1); column += reach::subgroup_size())
      sum += matrix(row, column);
    sum = reach::subgroup_reduce(sum);
    if (reach::subgroup_lane() == 0)
      sums(row) = sum;
  }
}

int main() {
  const auto angles = nd::reshape(nd::linspace(0.0F, 100.0F, 600 * 1000), 600, 1000);
  const auto slice_of = [](auto x) { return (3 * cos(x))(nd::range(0, nd::to_end, 2), nd::range(100, 900)); };

  reach::queue q;
  const auto x = reach::evaluate(q, angles);
  const auto slice = slice_of(x.view());
  reach::buffer<float> sums(q, slice.extent(0));
  q.launch<sum_rows<decltype(slice)>>(reach::grid(4096, 256), slice, nd::view(sums));
  const std::vector<float> result = q.read(sums);

  // The same expression works on the host.
  double worst = 0;
  for (std::size_t row = 0; row != result.size(); ++row) {
    double expected = 0;
    for (const float element : slice_of(angles)[row])
      expected += element;
    worst = std::fmax(worst, std::abs(result[row] - expected));
  }
  std::printf("%zu row sums on %s; the first is %.1f, and the largest error is %.3f\n", result.size(),
              q.device().id().c_str(), result[0], worst);
  return worst < 0.1 ? 0 : 1;
}
