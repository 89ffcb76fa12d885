// Heat spreads over a plate that is divided among MPI ranks. The field is the same for any number of them.
#include <reach/mpi.hpp>
#include <reach/reach.hpp>

#include <algorithm>
#include <bit>
#include <cstdio>

namespace {

constexpr int rows = 96;
constexpr int columns = 120;
constexpr int steps = 200;

// Each rank compiles this, or finds it in the cache that they share.
constexpr const char* source = R"(
#include <reach/kernel.hpp>

[[reach::kernel]] void diffuse(const double* now, double* next) {
  const long width = reach::global_size(0) + 2;
  const long at = (reach::global_id(1) + 1) * width + reach::global_id(0) + 1;
  const double sides = now[at - 1] + now[at + 1] + now[at - width] + now[at + width];
  const double corners = now[at - width - 1] + now[at - width + 1] + now[at + width - 1] + now[at + width + 1];
  next[at] = now[at] + RATE * (4 * sides + corners - 20 * now[at]);
}
)";

void simulate() {
  int ranks = 0;
  int rank = 0;
  std::array<int, 2> parts{}, place{}, periodic{};
  MPI_Comm plate = MPI_COMM_NULL;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, parts.data());
  MPI_Cart_create(MPI_COMM_WORLD, 2, parts.data(), periodic.data(), 0, &plate);
  MPI_Comm_rank(plate, &rank);
  MPI_Cart_coords(plate, rank, 2, place.data());
  const int top = rows * place[0] / parts[0];
  const int left = columns * place[1] / parts[1];
  const int height = (rows * (place[0] + 1) / parts[0]) - top;
  const int width = (columns * (place[1] + 1) / parts[1]) - left;

  reach::queue q(reach::mpi::local_device());
  const auto kernels = reach::module::compile(q.device(), source, reach::compile_options().define("RATE", 1.0 / 30));
  const reach::kernel diffuse = kernels.kernel("diffuse");
  reach::mpi::halo<double> halo(q, plate);

  reach::buffer<double> now(q, (height + 2) * (width + 2)), next(q, now.size());
  const auto block = [&](double* cells) { return reach::nd::view(cells, height + 2, width + 2); };
  q.parallel_for(reach::grid{{width, height}}, [=, cells = block(now.data())](std::size_t x, std::size_t y) {
    const bool is_hot = top + y >= 30 && top + y < 50 && left + x >= 40 && left + x < 70;
    cells(y + 1, x + 1) = is_hot ? 100 : 0;
  });
  for (int step = 0; step < steps; ++step) {
    halo.exchange(block(now.data()));
    q.launch(diffuse, reach::grid{{width, height}}, now.data(), next.data());
    std::swap(now, next);
  }

  // Integers add up to the same total in any order.
  std::vector<double> result = q.read(now);
  std::uint64_t checksum = 0;
  double hottest = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double cell = block(result.data())(y + 1, x + 1);
      checksum += std::bit_cast<std::uint64_t>(cell) * ((2 * (((top + y) * columns) + left + x)) + 1);
      hottest = std::max(hottest, cell);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &checksum, 1, MPI_UINT64_T, MPI_SUM, plate);
  MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, plate);
  if (rank == 0)
    std::printf("hottest %.6f, checksum %016lx\n", hottest, checksum);
  MPI_Comm_free(&plate);
}

} // namespace

int main(int count, char** words) {
  MPI_Init(&count, &words);
  try {
    simulate();
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "heat_mpi: %s\n", problem.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
