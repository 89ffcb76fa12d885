#include <reach/reach.hpp>

#include <cmath>
#include <cstdio>

[[reach::kernel]] void saxpy(float a, const float* x, float* y) {
  const std::size_t i = reach::global_id();
  y[i] += a * x[i];
}

int main() {
  const std::vector<float> ones(1000, 1.0F);
  reach::queue q; // In order; on $REACH_DEVICE, else the best device.
  reach::buffer<float> x(q, ones), y(q, ones);
  q.launch<saxpy>(1000, 8.0F, x.data(), y.data());
  q.parallel_for(1000, [p = y.data()](std::size_t i) { p[i] = std::sqrt(p[i]); });
  std::printf("%g on %s\n", q.read(y)[999], q.device().id().c_str()); // 3
}
