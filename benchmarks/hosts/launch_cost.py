"""launch_cost.py MODULE: what one small launch costs from Python, against CuPy's RawKernel where there is one."""

import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import reach

ITEMS, LAUNCHES, ROUNDS = 256, 1000, 21


def main(module: str) -> None:
    q = reach.Queue()
    step = reach.Module.load(q.device, module).kernel("step")
    ours, on_host = q.zeros(ITEMS, np.int32), np.zeros(ITEMS, np.int32)
    # Each has a launch, a wait, and the counts that it adds to.
    contenders: dict[str, tuple[Callable[[], object], Callable[[], object], Callable[[], object]]] = {
        "Reach, reach.Array": (lambda: q.launch(step, ITEMS, 1, ours), q.wait, ours.numpy),
        "Reach, NumPy array": (lambda: q.launch(step, ITEMS, 1, on_host), q.wait, lambda: on_host),
    }
    if q.device.id.startswith("cuda") and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        raw = cupy.RawKernel(Path(__file__).with_name("step.cu").read_text(), "step")
        theirs, lent, passed, direct = (cupy.zeros(ITEMS, np.int32) for _ in range(4))
        same = reach.Queue(q.device, stream=cupy.cuda.get_current_stream())
        shared, one, wait = q.from_dlpack(lent), np.int32(1), cupy.cuda.Stream.null.synchronize
        contenders |= {
            "Reach, CuPy array shared once": (lambda: q.launch(step, ITEMS, 1, shared), q.wait, lent.get),
            "Reach, CuPy array, its stream": (lambda: same.launch(step, ITEMS, 1, direct), wait, direct.get),
            "Reach, CuPy array, two streams": (lambda: q.launch(step, ITEMS, 1, passed), q.wait, passed.get),
            "CuPy RawKernel": (lambda: raw((1,), (ITEMS,), (one, theirs)), wait, theirs.get),
        }

    if q.device.id.startswith("cuda") and importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        tensor = torch.zeros(ITEMS, dtype=torch.int32, device="cuda")
        its = reach.Queue(q.device, stream=torch.cuda.current_stream())
        contenders["Reach, PyTorch, its stream"] = (lambda: its.launch(step, ITEMS, 1, tensor), its.wait, tensor.cpu)

    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, (launch, wait, _) in contenders.items():
            start = time.perf_counter()
            for _ in range(LAUNCHES):
                launch()
            wait()
            samples[name].append((time.perf_counter() - start) / LAUNCHES)
    print(f"{q.device.id}, {q.device.name}")
    for name, (_, _, counts) in contenders.items():
        np.testing.assert_array_equal(counts(), np.full(ITEMS, LAUNCHES * ROUNDS))
        print(f"{name:30} {statistics.median(samples[name]) * 1e6:7.2f} us")


if __name__ == "__main__":
    main(sys.argv[1])
