#!/usr/bin/env python3
"""Builds the conformance suite and the views' tests with g++ and no plugin, warning-free, and runs them on the host."""

import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

# The others are about what only the plugin does.
SUITES = ["arguments", "atomics", "barriers", "buffers", "queues", "ranges", "subgroups"]
VIEWS = ["on_host", "elementwise", "reductions", "sorting"]


def check(build: Path, sources: list[str], level: str, skipped: str, program: Path) -> None:
    # As one file, the sources parse the headers once.
    source = program.with_suffix(".cpp")
    source.write_text("".join(f'#include "{each}.cpp"\n' for each in sources))
    flags = ["-std=c++20", level, "-Wall", "-Wextra", "-Werror", "-I", harness.ROOT / "tests", "-I", build / "include"]
    libraries = [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib", "-lreach", "-lgmock", "-lgtest", "-lgtest_main"]
    harness.execute("g++", *flags, "-isystem", "/usr/include/eigen3", source, *libraries, "-o", program)
    harness.execute(program, "--gtest_brief=1", f"--gtest_filter=-{skipped}")


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    views = partial(check, options.build, [f"views/{each}" for each in VIEWS], "-O0", "*/serial:*2_to_the_32_elements*")
    checks = [harness.Check("views", views)]
    checks += [
        harness.Check(each, partial(check, options.build, [f"conformance/{each}"], "-O1", "")) for each in SUITES
    ]
    harness.run_all(checks, options.keep)


if __name__ == "__main__":
    main()
