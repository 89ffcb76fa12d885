"""Compiles a kernel and launches it on NumPy arrays."""

import numpy as np
import reach

SOURCE = """
#include <reach/kernel.hpp>

[[reach::kernel]] void saxpy(float a, const float* x, float* y) {
  const std::size_t i = reach::global_id();
  y[i] += a * x[i];
}
"""

q = reach.Queue()
saxpy = reach.Module.compile(q.device, SOURCE).kernel("saxpy")
x = np.arange(1000, dtype=np.float32)
y = np.ones(1000, np.float32)
q.launch(saxpy, y.size, 2.0, x, y)
print(f"the last element is {y[-1]:.0f}")
