"""Tests the installed Python package on the default device. $REACH_TEST_MODULE is kernels.cpp, compiled."""

import ctypes
import gc
import importlib
import importlib.util
import os
import tempfile
import threading
import unittest
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import reach
from numpy.testing import assert_array_equal


class Interval(ctypes.Structure):
    _fields_ = (("low", ctypes.c_double), ("high", ctypes.c_double))


class OnDevice(unittest.TestCase):
    def setUp(self) -> None:
        self.q = reach.Queue()
        self.module = reach.Module.load(self.q.device, os.environ["REACH_TEST_MODULE"])
        self.saxpy = self.module.kernel("saxpy")


class Launches(OnDevice):
    def test_numpy_arrays_hold_the_results_on_return(self) -> None:
        x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
        x.flags.writeable = False
        self.q.launch(self.saxpy, 1000, 2, x, y)
        assert_array_equal(y, 2 * x + 1)

    def test_overlapping_arrays_still_overlap(self) -> None:
        values = np.zeros(4, np.int32)
        self.q.launch(self.module.kernel("write_then_read"), 1, values[:2], values[1:3])
        assert_array_equal(values, [0, 7, 8, 0])

    def test_device_arrays_and_grids(self) -> None:
        cells = self.q.zeros((2, 4), float)
        self.q.launch(self.module.kernel("number_cells"), (4, 2), cells, group=(2, 1))
        assert_array_equal(cells, [[200, 201, 202, 203], [210, 211, 212, 213]])
        self.q.launch(self.saxpy, 0, 1.0, self.q.empty(0, np.float32), None)
        assert_array_equal(self.q.array(np.arange(6)[::-2]).numpy(), [5, 3, 1])

    def test_scalars_take_their_parameters_types(self) -> None:
        out = np.zeros(7)
        values = (-128, np.uint32(2**32 - 1), -(2**40), 1 / 3, True)
        for span in Interval(1.5, 2.5), np.array((1.5, 2.5), "f8,f8")[()]:
            self.q.launch(self.module.kernel("scalars"), 1, *values, span, out)
            assert_array_equal(out, [*values, 1.5, 2.5])
        turned = np.array([1 + 2j])
        self.q.launch(self.module.kernel("turn"), 1, 1j, turned)
        assert_array_equal(turned, [-2 + 1j])

    def test_bad_arguments_are_refused(self) -> None:
        x = np.ones(4, np.float32)
        frozen = np.frombuffer(bytes(16), np.float32)
        cases: list[tuple[type[Exception], str, tuple[object, ...]]] = [
            (reach.Error, r"number of arguments is 2.*saxpy\(float a, const float \*x, float \*y\)", (1, x)),
            (reach.Error, "argument 3 is a pointer to an 8-byte real", (1, x, self.q.zeros(4, float))),
            (reach.Error, "argument 2 is an 8-byte integer", (1, 4096, x)),
            (ValueError, "argument 3 .* is read-only", (1, x, frozen)),
            (ValueError, "argument 2 .* not aligned and C-contiguous", (1, x[::2], x)),
            (TypeError, "cannot be a list", (1, [1.0], x)),
            (TypeError, "byte order", (1, x.astype(">f4"), x)),
        ]
        for error, message, arguments in cases:
            self.assertRaisesRegex(error, message, self.q.launch, self.saxpy, 2, *arguments)
        fail_at = self.module.kernel("fail_at")
        self.assertRaisesRegex(OverflowError, "2147483648 does not fit", self.q.launch, fail_at, 1, 2**31)
        self.assertRaisesRegex(reach.Error, "argument 1 is an 8-byte real", self.q.launch, fail_at, 1, 1.5)
        self.assertRaisesRegex(ValueError, "negative", self.q.launch, fail_at, -1, 1)
        self.assertRaisesRegex(ValueError, "1 to 3 dimensions", self.q.launch, fail_at, (1, 1, 1, 1), 1)
        self.assertRaisesRegex(reach.Error, "'cuda:99' is unavailable", reach.Queue, "cuda:99")

    def test_a_kernels_failure_is_an_exception(self) -> None:
        self.q.launch(self.module.kernel("fail_at"), 8, 5)
        with self.assertRaises(reach.KernelError) as caught:
            self.q.wait()
        error = caught.exception
        self.assertEqual((error.kind, error.exception_type), ("exception", "std::out_of_range"))
        self.assertEqual((error.kernel, error.message, error.item), ("fail_at", "too far", (5, 0, 0)))
        self.q.wait()

    def test_an_array_orders_its_uses_on_any_queue_and_device(self) -> None:
        for device in reach.devices():
            values, same, other = self.q.zeros(64, np.float32), reach.Queue(self.q.device), reach.Queue(device)
            self.q.launch(self.module.kernel("add_slowly"), 64, 100_000, values)
            same.launch(self.saxpy, 64, 2, values, values)
            assert_array_equal(other.array(values), np.full(64, 3))

    def test_threads_share_a_queue(self) -> None:
        ones, sums = self.q.array([1], np.float32), self.q.zeros(1, np.float32)

        def launch_many() -> None:
            for _ in range(200):
                self.q.launch(self.saxpy, 1, 1, ones, sums)

        threads = [threading.Thread(target=launch_many) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert_array_equal(sums, [800])

    def test_a_graph_outlives_its_arrays_and_module(self) -> None:
        sums, ones = self.q.zeros(3, np.float32), self.q.array([1, 1, 1], np.float32)
        graph = self.q.record_graph(lambda: self.q.launch(self.saxpy, 3, 2, self.q.array(ones), sums))
        with self.assertRaisesRegex(reach.Error, "must be a reach.Array"):
            self.q.record_graph(lambda: self.q.launch(self.saxpy, 3, 2, np.ones(3, np.float32), sums))
        del self.module, self.saxpy
        self.q.replay(graph)
        self.q.fill(ones, 10)
        self.q.replay(graph)
        assert_array_equal(sums, [22, 22, 22])

    def test_host_functions(self) -> None:
        mean = self.module.host_function("mean")
        self.assertEqual(mean(np.array([1.0, 4.0]), 2), 2.5)
        self.assertEqual(self.module.host_function("length")("größe"), 7)
        self.assertIs(self.module.host_function("is_odd")(3), True)
        self.assertRaisesRegex(reach.Error, "no values", mean, None, 0)
        self.assertRaisesRegex(reach.Error, r"double mean\(const double \*values, int count\)", mean, 1.0)


class Compiling(OnDevice):
    def test_defines_are_exact_and_templates_are_instantiated(self) -> None:
        source = "template <class T> [[reach::kernel]] void f(T* to) { to[0] = THIRD; to[1] = TENTH; to[2] = SIZE; }"
        defines: dict[str, Any] = {"THIRD": 1 / 3, "TENTH": np.float32(0.1), "SIZE": "sizeof(long long)"}
        out = np.zeros(3)
        self.q.launch(reach.Module.compile(self.q.device, source, defines=defines).kernel("f<double>"), 1, out)
        assert_array_equal(out, [1 / 3, float(np.float32(0.1)), 8])

    def test_files_and_errors(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "value.h").write_text("constexpr int value = 9;")
            path = Path(folder, "a b.cpp")
            path.write_text("#include <value.h>\n[[reach::host]] int get() { return value; }")
            module = reach.Module.compile_file(self.q.device, path, include_paths=[folder])
            self.assertEqual(module.host_function("get")(), 9)
            self.assertRaisesRegex(reach.CompileError, "'value.h'", reach.Module.compile_file, self.q.device, path)
        self.assertRaisesRegex(ValueError, "null character", reach.Module.compile, self.q.device, "a\0b")


class SharingWithNumPy(OnDevice):
    def setUp(self) -> None:
        super().setUp()
        self.q = reach.Queue("host")

    def test_an_import_shares_and_keeps_the_memory(self) -> None:
        values = np.ones((2, 2), np.float32)
        shared, alive = self.q.from_dlpack(values), weakref.ref(values)
        self.q.launch(self.saxpy, 4, 2, shared, shared)
        assert_array_equal(values, np.full((2, 2), 3))
        self.assertRaisesRegex(BufferError, "not C-contiguous", self.q.from_dlpack, values.T)
        del values
        self.assertIsNotNone(alive())
        del shared
        gc.collect()
        self.assertIsNone(alive())

    def test_an_export_shares_and_keeps_the_memory(self) -> None:
        array = self.q.array([[1, 2, 3], [4, 5, 6]], np.int16)
        view, alive = np.from_dlpack(array), weakref.ref(array)
        assert_array_equal(view, array.numpy())
        self.q.fill(array, 9)
        array.__dlpack__()  # A capsule that nobody takes.
        del array
        assert_array_equal(view, np.full((2, 3), 9))
        self.assertIsNotNone(alive())
        del view
        self.assertIsNone(alive())

    def test_read_only_memory_stays_so(self) -> None:
        frozen = self.q.from_dlpack(np.frombuffer(bytes(4), np.float32))
        self.assertRaisesRegex(ValueError, "read-only", self.q.launch, self.saxpy, 1, 1, frozen, frozen)
        self.assertRaisesRegex(ValueError, "read-only", self.q.fill, frozen, 1)
        self.assertFalse(np.from_dlpack(frozen).flags.writeable)


class SharingOnGpu(OnDevice):
    """Each slow launch would be overtaken by the work after it, if that were not ordered."""

    ROUNDS = 5_000_000

    def library(self, name: str) -> Any:  # noqa: ANN401
        if not self.q.device.id.startswith("cuda") or importlib.util.find_spec(name) is None:
            self.skipTest(f"it needs an NVIDIA GPU and {name}")
        return importlib.import_module(name)

    def check_sharing(self, library: Any, zeros: Any, stream: Any) -> None:  # noqa: ANN401
        slowly, theirs = self.module.kernel("add_slowly"), reach.Queue(self.q.device, stream=stream)
        for _ in range(2):  # The first round loads code, which waits for the device.
            tensor = zeros()
            shared = theirs.from_dlpack(tensor)
            theirs.launch(slowly, 64, self.ROUNDS, shared)
            tensor *= 2
            self.q.launch(slowly, 64, self.ROUNDS, tensor)
            tensor *= 2
            theirs.launch(slowly, 64, self.ROUNDS, tensor)
            tensor *= 2
            self.assertEqual(tensor.tolist(), [14] * 64)

            ours = self.q.zeros(64, np.float32)
            self.q.launch(slowly, 64, self.ROUNDS, ours)
            exported = library.from_dlpack(ours)
            exported *= 5
            self.assertEqual(exported.tolist(), [5] * 64)
            assert_array_equal(ours, np.full(64, 5))
        for queue in self.q, theirs:
            self.assertRaisesRegex(BufferError, "not C-contiguous", queue.launch, slowly, 1, 1, tensor[::2])
            self.assertRaisesRegex(reach.Error, "pointer to a 1-byte bool", queue.launch, slowly, 1, 1, tensor > 0)
        with (
            library.cuda.Stream(non_blocking=True)
            if library.__name__ == "cupy"
            else library.cuda.stream(library.cuda.Stream())
        ):
            tensor = zeros()
            theirs.launch(slowly, 64, self.ROUNDS, tensor)
            self.assertEqual(tensor.tolist(), [1] * 64)
        self.assertRaisesRegex(BufferError, "which is not host", reach.Queue("host").launch, slowly, 1, 1, tensor)

    def test_pytorch(self) -> None:
        torch = self.library("torch")
        for stream in torch.cuda.default_stream(), torch.cuda.Stream():
            with torch.cuda.stream(stream):
                self.check_sharing(torch, lambda: torch.zeros(64, device="cuda"), stream)
        on_host = torch.ones(4)
        self.q.launch(self.saxpy, 4, 2, on_host, on_host)
        self.assertEqual(on_host.tolist(), [3] * 4)

    def test_cupy(self) -> None:
        cupy = self.library("cupy")
        for stream in cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True):
            with stream:
                self.check_sharing(cupy, lambda: cupy.zeros(64, np.float32), stream)


if __name__ == "__main__":
    unittest.main()
