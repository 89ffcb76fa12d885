// Every rank of an MPI job runs these.
#include "support/device_test.hpp"

#include <reach/mpi.hpp>

namespace {

class halo : public testing::Test {
protected:
  /// Divides the ranks over two axes, of which the first wraps around.
  halo() {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Dims_create(ranks, 2, parts.data());
    MPI_Cart_create(MPI_COMM_WORLD, 2, parts.data(), std::array{1, 0}.data(), 0, &grid);
    MPI_Cart_coords(grid, rank, 2, place.data());
  }
  ~halo() override { MPI_Comm_free(&grid); }

  reach::queue q{reach::mpi::local_device()};
  int rank = 0;
  std::array<int, 2> parts{}, place{};
  MPI_Comm grid = MPI_COMM_NULL;
};

TEST_F(halo, ranks_take_turns_with_a_drivers_devices) {
  EXPECT_EQ(reach::mpi::local_rank(), rank);
  const std::string driver = q.device().id().substr(0, q.device().id().find(':'));
  const char* named = std::getenv("REACH_DEVICE");
  if (named == nullptr || named != driver || q.device().info().is_host != 0) {
    EXPECT_EQ(q.device().info().is_gpu, reach::device::preferred().info().is_gpu);
    return;
  }
  const auto count =
      std::ranges::count_if(reach::device::all(), [&](reach::device each) { return each.id().starts_with(driver); });
  EXPECT_EQ(q.device().id(), driver + ":" + std::to_string(rank % count));
}

TEST_F(halo, wide_layers_and_corners_of_a_transposed_view) {
  static constexpr int width = 2, rows = 3, columns = 4, depth = 2;
  const auto block = [](int* cells) {
    return reach::nd::transposed(reach::nd::view(cells, depth, columns + (2 * width), rows + (2 * width)));
  };
  std::vector<int> before(static_cast<std::size_t>(depth * (columns + (2 * width)) * (rows + (2 * width))));
  std::vector<int> after = before;
  for (int i = -width; i < rows + width; ++i) {
    for (int j = -width; j < columns + width; ++j) {
      const int row = (((place[0] + parts[0]) * rows) + i) % (parts[0] * rows);
      const int column = (place[1] * columns) + j;
      for (int k = 0; k < depth; ++k) {
        const int value = column < 0 || column >= parts[1] * columns ? -1 : (1000 * row) + (10 * column) + k;
        block(after.data())(i + width, j + width, k) = value;
        block(before.data())(i + width, j + width, k) = i >= 0 && i < rows && j >= 0 && j < columns ? value : -1;
      }
    }
  }
  reach::buffer<int> cells(q, before);
  reach::mpi::halo<int>(q, grid, width).exchange(block(cells.data()));
  EXPECT_EQ(q.read(cells), after);
}

TEST_F(halo, what_does_not_fit_is_refused) {
  reach::buffer<int> cells(q, 30);
  reach::mpi::halo<int> wide(q, grid, 2);
  EXPECT_THAT([&] { wide.exchange(reach::nd::view(cells.data(), 6, 5)); }, refuses("axis 1 has 5 elements"));
  EXPECT_THAT([&] { wide.exchange(reach::nd::view(cells.data(), 30)); }, refuses("divide 2 axes"));
  EXPECT_THAT([&] { reach::mpi::halo<int>(q, MPI_COMM_WORLD); }, refuses("MPI_Cart_create"));
}

} // namespace

int main(int count, char** words) {
  MPI_Init(&count, &words);
  testing::InitGoogleTest(&count, words);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
