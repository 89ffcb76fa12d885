#!/usr/bin/env python3
"""Builds mdspan.cpp with libc++, which has std::mdspan, and runs it on the host."""

import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness


def check(build: Path, program: Path) -> None:
    flags = ["-stdlib=libc++", "-std=c++23", "--reach-targets=host"]
    harness.execute(build / "bin/reach++", *flags, harness.ROOT / "tests/views/mdspan.cpp", "-o", program)
    harness.execute("env", "REACH_DEVICE=host", program)


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    harness.run_all([harness.Check("mdspan", partial(check, options.build))], options.keep)


if __name__ == "__main__":
    main()
