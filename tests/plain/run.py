#!/usr/bin/env python3
"""Builds the conformance suite with g++ and no plugin, warning-free, and runs it on the host."""

import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

# The others are about what only the plugin does.
SUITES = ["arguments", "atomics", "barriers", "buffers", "queues", "ranges", "subgroups"]


def check(build: Path, suite: str, program: Path) -> None:
    tests = harness.ROOT / "tests"
    flags = ["-std=c++20", "-O1", "-Wall", "-Wextra", "-Werror", "-I", tests, "-I", build / "include"]
    libraries = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lreach", "-lgmock", "-lgtest", "-lgtest_main"]
    source = tests / f"conformance/{suite}.cpp"
    harness.execute("g++", *flags, "-isystem", "/usr/include/eigen3", source, *libraries, "-o", program)
    harness.execute(program, "--gtest_brief=1")


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    harness.run_all([harness.Check(each, partial(check, options.build, each)) for each in SUITES], options.keep)


if __name__ == "__main__":
    main()
