#!/usr/bin/env python3
"""Compares random kernels on every device with the same code as plain C++."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import generator
import harness

HERE = Path(__file__).resolve().parent


def check(build: Path, seeds: Sequence[int], targets: str, program: Path) -> None:
    source = program.with_suffix(".cpp")
    source.write_text(generator.source(seeds))
    flags = ["-O1", "-w", "-ffp-contract=off", f"--reach-targets={targets}", "-I", HERE]
    harness.execute(build / "bin/reach++", *flags, source, "-o", program)
    harness.execute(program)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("seeds", type=int, nargs="*", help="the programs to run, instead of a count of them")
    parser.add_argument("--count", type=int, default=48, help="how many programs")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    parser.add_argument("--batch", type=int, default=12, help="how many programs share a file")
    parser.add_argument("--targets", default="gfx1100", help="as for --reach-targets")
    options = parser.parse_args()
    seeds = options.seeds or range(options.first, options.first + options.count)
    batches = [seeds[start : start + options.batch] for start in range(0, len(seeds), options.batch)]
    checks = [
        harness.Check(f"seeds-{batch[0]}-to-{batch[-1]}", partial(check, options.build, batch, options.targets))
        for batch in batches
    ]
    harness.run_all(checks, options.keep)


if __name__ == "__main__":
    main()
