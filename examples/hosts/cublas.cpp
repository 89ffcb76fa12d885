// A kernel writes two vectors, and cuBLAS takes their dot product on the same stream, with no copy and no wait between.
#include <reach/reach.hpp>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <memory>
#include <stdexcept>

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(cublasGetStatusString(status));
}

} // namespace

int main() try {
  constexpr int count = 1000;
  reach::queue q("cuda");
  if (const cudaError_t status = cudaSetDevice(q.device().native().ordinal); status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));

  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
  check(cublasSetStream(blas, q.native<cudaStream_t>()));
  check(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));

  reach::buffer<double> x(q, count), y(q, count), dot(q, 1);
  q.parallel_for(count, [x = x.data(), y = y.data()](std::size_t i) {
    x[i] = static_cast<double>(i + 1);
    y[i] = 2;
  });
  check(cublasDdot(blas, count, x.data(), 1, y.data(), 1, dot.data()));
  std::printf("twice the sum of 1 to %d is %.0f\n", count, q.read(dot)[0]);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "cublas: %s\n", problem.what());
  return 1;
}
