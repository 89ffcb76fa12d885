#!/usr/bin/env python3
"""Times the build of one small program, with a view expression under reach++ and with Thrust under nvcc."""

import argparse
import resource
import subprocess
import tempfile
from pathlib import Path

VIEWS = """#include <reach/reach.hpp>
int main() {
  namespace nd = reach::nd;
  reach::queue q;
  reach::buffer<float> x(q, 2000), b(q, 100), y(q, 1000);
  reach::assign(q, nd::view(y, 10, 100), 3 * cos(nd::strided<0>(nd::view(x, 20, 100), 2)) + nd::view(b));
  return q.read(y)[0] == 3 ? 0 : 1;
}
"""
THRUST = """#include <thrust/device_vector.h>
#include <thrust/tabulate.h>
int main() {
  thrust::device_vector<float> x(2000), b(100), y(1000);
  const float *xs = x.data().get(), *bs = b.data().get();
  thrust::tabulate(y.begin(), y.end(), [=] __host__ __device__(long i) {
    return 3 * cosf(xs[i / 100 * 200 + i % 100]) + bs[i % 100];
  });
  return y[0] == 3 ? 0 : 1;
}
"""


def seconds(command: list[str], name: str, source: str) -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / name).write_text(source)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, "-O3", "-DNDEBUG", name], cwd=folder, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="Reach's build folder")
    compiler = str(parser.parse_args().build.resolve() / "bin/reach++")
    ours = min(seconds([compiler], "views.cpp", VIEWS) for _ in range(3))
    theirs = min(seconds(["nvcc", "-arch=sm_90", "--extended-lambda"], "thrust.cu", THRUST) for _ in range(3))
    print(f"reach++ {ours:.2f} s, nvcc with Thrust {theirs:.2f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
