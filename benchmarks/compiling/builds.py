#!/usr/bin/env python3
"""Times building a saxpy program against nvcc, and building and starting programs with many kernels."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

CUDA_SAXPY = """
#include <cstdio>
#include <vector>
__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }
__global__ void root(float* y) { y[threadIdx.x] = sqrt(y[threadIdx.x]); }
int main() {
  std::vector<float> ones(1000, 1.0F);
  float *x, *y;
  cudaMalloc(&x, 4000), cudaMalloc(&y, 4000);
  cudaMemcpy(x, ones.data(), 4000, cudaMemcpyDefault), cudaMemcpy(y, x, 4000, cudaMemcpyDefault);
  saxpy<<<1, 1000>>>(8.0F, x, y);
  root<<<1, 1000>>>(y);
  cudaMemcpy(ones.data(), y, 4000, cudaMemcpyDefault);
  std::printf("%g\\n", ones[999]);
}
"""


def seconds(runs: int, *command: object) -> float:
    samples = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, env={**os.environ, "REACH_DEVICE": "host"})
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def many_kernels(count: int) -> str:
    kernels = [f"[[reach::kernel]] void k{n}(float* x) {{ x[reach::global_id()] += {n + 1}; }}\n" for n in range(count)]
    main = "int main() { reach::queue q; reach::buffer<float> x(q, 1); q.launch<k0>(1, x.data()); q.wait(); }\n"
    return "".join(["#include <reach/reach.hpp>\n", *kernels, main])


def main() -> None:
    compiler = Path(sys.argv[1]) / "bin/reach++"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = folder / "program"
        building = seconds(5, compiler, "-O2", ROOT / "examples/saxpy.cpp", "-o", program)
        print(f"saxpy for the default targets: {building:.2f} s")
        if shutil.which("nvcc"):
            (folder / "saxpy.cu").write_text(CUDA_SAXPY)
            print(f"under nvcc, for one: {seconds(5, 'nvcc', '-O2', folder / 'saxpy.cu', '-o', program):.2f} s")
        for count in (1, 10, 100, 1000):
            (folder / "many.cpp").write_text(many_kernels(count))
            building = seconds(1, compiler, "-O2", folder / "many.cpp", "-o", program)
            print(f"{count:5} kernels: build {building:6.2f} s, run {1000 * seconds(21, program):.2f} ms", flush=True)


if __name__ == "__main__":
    main()
