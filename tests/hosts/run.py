#!/usr/bin/env python3
"""Runs the examples of graphs, tracing and interop, and the hosts in other languages, on every device."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness
from outputs import devices

HERE = Path(__file__).resolve().parent
EXAMPLES = harness.ROOT / "examples/hosts"
SAXPY = "the last element is 1999\n"
ROOTS = "the root of 900 is 30 after 10 steps\n"


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise harness.CheckError(f"expected {expected!r}\nbut got  {actual!r}")


def on(device: str, *command: object) -> str:
    return harness.execute("env", f"REACH_DEVICE={device}", *command)


def linking(build: Path) -> list[str]:
    return [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lreach"]


def graph(build: Path, program: Path) -> None:
    for device in devices(build):
        expect(on(device, build / "examples/hosts/graph"), ROOTS)
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsanitize=address", "-I", build / "include"]
    harness.execute("g++", *flags, EXAMPLES / "graph.cpp", *linking(build), "-o", program)
    expect(on("serial", program), ROOTS)


def trace(build: Path, file: Path) -> None:
    for device in devices(build):
        settings = [f"REACH_DEVICE={device}", "REACH_LOG=1", f"REACH_TRACE={file}"]
        done = subprocess.run(["env", *settings, build / "examples/hosts/graph"], capture_output=True, check=True)
        events = json.loads(file.read_text())
        (track,) = (each["tid"] for each in events if each["ph"] == "M" and device in each["args"]["name"])
        spans = [each for each in events if each["ph"] == "X" and each["tid"] == track]
        names = [f"{each['cat']} {each['name']}" for each in spans]
        step = ["fill 4 bytes", "launch improve [900]", "copy 4 bytes"]
        replay = ["replay 3 steps"] if device.startswith("cuda") else step
        expect(names, ["copy 7200 bytes", "fill 4 bytes", "fill 4 bytes", *replay * 10, "copy 7200 bytes"])
        expect(re.findall(rf"reach: (.*) on {device} queue 1 \(", done.stderr.decode()), names)
        ends = [each["ts"] + each["dur"] for each in spans]
        expect([end <= after["ts"] + 0.01 for end, after in zip(ends, spans[1:], strict=False)].count(False), 0)
        expect(sum(each["dur"] for each in spans) > 0, True)


def cublas(build: Path, _: Path) -> None:
    if "cuda:0" not in devices(build) or not (build / "examples/hosts/cublas").exists():
        raise harness.NotApplicableError("it needs an NVIDIA GPU and cuBLAS")
    expect(harness.execute(build / "examples/hosts/cublas"), "twice the sum of 1 to 1000 is 1001000\n")


def compile_kernels(build: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    harness.execute(build / "bin/reach", "compile", HERE / "kernels.cpp", "-o", folder / "kernels.rmod")
    return folder / "kernels.rmod"


def fortran(compiler: str, flags: list[str], build: Path, folder: Path) -> None:
    if not shutil.which(compiler):
        raise harness.NotApplicableError(f"{compiler} is not installed")
    module = compile_kernels(build, folder)
    command = ["env", "-C", folder, compiler, "-O1", "-Werror", *flags]
    harness.execute(*command, "-c", *(build / "share/reach/fortran" / name for name in ("reach_c.f90", "reach.f90")))
    for source in HERE / "bindings.f90", EXAMPLES / "saxpy.f90":
        harness.execute(*command, source, "reach_c.o", "reach.o", *linking(build), "-o", source.stem)
    for device in devices(build):
        expect(on(device, folder / "bindings", module, HERE / "kernels.cpp"), f"passed on {device}\n")
        expect(on(device, folder / "saxpy"), SAXPY)


def python(build: Path, folder: Path) -> None:
    wheels, numpy = list(build.glob("share/reach/python/*.whl")), importlib.util.find_spec("numpy")
    if not wheels or not numpy or not numpy.origin:
        raise harness.NotApplicableError("it needs NumPy, and Python's headers when Reach is configured")
    module = compile_kernels(build, folder)
    interpreter = folder / "venv/bin/python"
    harness.execute(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    harness.execute(sys.executable, "-m", "pip", "--python", interpreter, "install", "--no-index", "--no-deps", *wheels)
    # NumPy is borrowed from this Python, so that the test needs no network.
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(numpy.origin).parents[1]))

    tests = [f"REACH_TEST_MODULE={module}", interpreter, "-I", "-Werror", HERE / "bindings.py"]
    path = f"PATH={build}/bin:{os.defpath}"
    for device in devices(build):
        on(device, path, *tests)
        expect(on(device, path, interpreter, "-I", EXAMPLES / "saxpy.py"), SAXPY)
    # The wheel's own runtime runs modules where nothing else of Reach is installed.
    on("host", "PATH=", *tests, "Launches")


def mpirun(build: Path, program: str) -> list[object]:
    if not shutil.which("mpirun") or not (build / program).exists():
        raise harness.NotApplicableError("it needs Open MPI")
    on_this_machine = ["--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", *on_this_machine, "--timeout", 300, build / program]


def with_ranks(command: list[object], ranks: int) -> list[object]:
    return [command[0], "-n", ranks, *command[1:]]


def halo(build: Path, _: Path) -> None:
    command = mpirun(build, "tests/hosts/halo")
    for driver in {device.partition(":")[0] for device in devices(build)} - {"serial"}:
        for ranks in 1, 4:
            expect(on(driver, "GTEST_COLOR=no", *with_ranks(command, ranks)).count("[  PASSED  ] 3 tests"), ranks)


def plain_heat() -> float:
    """The hottest cell of the example's plate."""
    now = [[100.0 * (30 < y <= 50 and 40 < x <= 70) for x in range(122)] for y in range(98)]
    for _ in range(200):
        sums = [[0, *(4 * b + a + c for a, b, c in zip(row, row[1:], row[2:], strict=False)), 0] for row in now]
        for y in range(1, 97):
            cells = zip(sums[y - 1], sums[y], sums[y + 1], now[y], strict=True)
            now[y] = [cell + (above + 4 * level + below - 36 * cell) / 30 for above, level, below, cell in cells]
    return max(map(max, now))


def heat(build: Path, cache: Path) -> None:
    command = mpirun(build, "examples/hosts/heat_mpi")
    hottest = f"hottest {plain_heat():.6f}"
    # The last device that is not the host stands for the rest.
    for device in ["host", *[each for each in devices(build) if ":" in each][-1:]]:
        cold = [f"REACH_CACHE_DIR={cache}/{device}"]
        fields = {on(device, *cold, *with_ranks(command, ranks)) for ranks in (4, 2, 1)}
        expect([each.partition(",")[0] for each in fields], [hottest])


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("only", nargs="*", help="the names of the checks to run")
    options = parser.parse_args()
    build = options.build.resolve()
    checks = [harness.Check(each.__name__, partial(each, build)) for each in (python, heat, halo, graph, trace, cublas)]
    for name, flags in ("gfortran", ["-std=f2018", "-Wall", "-Wextra"]), ("flang-22", []):
        checks.append(harness.Check(name, partial(fortran, name, flags, build)))
    harness.run_all([each for each in checks if each.name in options.only or not options.only], options.keep)


if __name__ == "__main__":
    main()
