#!/usr/bin/env python3
"""Times the 7 x 7 convolution of workloads.cpp under torch.compile, as shifted slices and as conv2d."""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any, TypeAlias

torch = importlib.import_module("torch")  # It is not a dependency of Reach, so the type checker cannot see it.
Tensor: TypeAlias = Any
TAPS, ROWS, COLUMNS, REPEATS = 7, 16000, 16384, 5


def shifted(x: Tensor, weights: Tensor) -> Tensor:
    rows, columns = ROWS - TAPS + 1, COLUMNS - TAPS + 1
    return sum(weights[r, c] * x[r : r + rows, c : c + columns] for r in range(TAPS) for c in range(TAPS))


def conv2d(x: Tensor, weights: Tensor) -> Tensor:
    return torch.nn.functional.conv2d(x[None, None], weights[None, None])


def milliseconds(work: Callable[..., Tensor], *arguments: Tensor) -> float:
    start = time.perf_counter()
    for _ in range(REPEATS):
        work(*arguments)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3 / REPEATS


def main() -> None:
    x, weights = torch.rand(ROWS, COLUMNS, device="cuda"), torch.rand(TAPS, TAPS, device="cuda")
    for function, mode in ((conv2d, "default"), (shifted, "default"), (shifted, "max-autotune-no-cudagraphs")):
        compiled = torch.compile(function, mode=mode)
        samples = [milliseconds(compiled, x, weights) for _ in range(8)][1:]
        print(
            f"torch {torch.__version__}, {function.__name__}, {mode}: {statistics.median(samples):.3f} ms", flush=True
        )


if __name__ == "__main__":
    main()
