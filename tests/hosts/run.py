#!/usr/bin/env python3
"""Runs the examples of graphs, tracing and interop, and the hosts in other languages, on every device."""

import json
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

HERE = Path(__file__).resolve().parent
EXAMPLES = harness.ROOT / "examples/hosts"
ROOTS = "the root of 900 is 30 after 10 steps\n"


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise harness.CheckError(f"expected {expected!r}\nbut got  {actual!r}")


def devices(build: Path) -> list[str]:
    listing = harness.execute(build / "bin/reach", "devices")
    return re.findall(r"^\W*(host|serial|\w+:\d+) .*compute unit", listing, re.MULTILINE)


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


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("only", nargs="*", help="the names of the checks to run")
    options = parser.parse_args()
    build = options.build.resolve()
    checks = [harness.Check(each.__name__, partial(each, build)) for each in (graph, trace, cublas)]
    harness.run_all([each for each in checks if each.name in options.only or not options.only], options.keep)


if __name__ == "__main__":
    main()
