#!/usr/bin/env python3
"""Runs the cases of ordinary C++ on every device, under one or more sets of host flags."""

import os
import re
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

HERE = Path(__file__).resolve().parent
FLAG_SETS = {
    "default": "-O2 --reach-targets=amdgcn",
    "debug": "-O0 -g --reach-targets=gfx942",
    "native": "-O3 -march=native --reach-targets=gfx942",
    "fast-math": "-O2 -ffast-math",
    "lto": "-O2 -flto",
    "shared": "-O2 -fPIC -shared",
    "stack-protector": "-O2 -fstack-protector-all",
    "fortify": "-O2 -D_FORTIFY_SOURCE=3",
    "assertions": "-O2 -D_GLIBCXX_ASSERTIONS",
    "sanitizers": "-O1 -fsanitize=address,undefined",
    "coverage": "-O1 --coverage",
    "no-exceptions": "-O2 -fno-exceptions -fno-rtti",
    "libc++": "-O2 -stdlib=libc++ -std=c++23",
}


def check(build: Path, case: Path, flag_set: str, program: Path) -> None:
    # A case states what it needs in comments: "// Flags: ..." and "// Not with: <flag sets>".
    text = case.read_text()
    if flag_set in " ".join(re.findall(r"^// Not with: ([^(\n]*)", text, re.MULTILINE)).split():
        raise harness.NotApplicableError("the case rules these flags out")
    flags = " ".join([FLAG_SETS[flag_set], *re.findall(r"^// Flags: (.*)", text, re.MULTILINE)]).split()
    source = [*flags, f'-DREACH_CASE="{case}"', HERE / "run_case.cpp"]
    compiler = build / "bin/reach++"
    try:
        harness.execute(compiler, *source, "-o", f"{program}.so" if "-shared" in flags else program)
    except harness.CheckError:
        if flag_set == "default":
            raise
        try:
            harness.execute(compiler, *flags, "-fsyntax-only", "-x", "c++", case)
        except harness.CheckError as problem:
            raise harness.NotApplicableError("it does not build for the host with these flags") from problem
        raise
    if "-shared" in flags:
        harness.execute(compiler, f"{program}.so", "-o", program)
    harness.execute(program)


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("cases", nargs="*", help="parts of the names of the cases to run; by default all")
    parser.add_argument(
        "--flags",
        nargs="+",
        default=["default"],
        choices=[*FLAG_SETS, "all", "slice"],
        help="'all' is the whole matrix; 'slice' gives each other set of flags a few cases",
    )
    options = parser.parse_args()
    os.environ["LSAN_OPTIONS"] = f"suppressions='{HERE / 'leaks.supp'}'"
    cases = [
        case
        for case in sorted(HERE.glob("cases/*/*.hpp"))
        if not options.cases or any(part in f"{case.parent.name}/{case.stem}" for part in options.cases)
    ]
    others = list(FLAG_SETS)[1:]
    if options.flags == ["slice"]:
        pairs = [(case, others[index % len(others)]) for index, case in enumerate(cases[::2])]
    else:
        pairs = [(case, each) for each in (FLAG_SETS if "all" in options.flags else options.flags) for case in cases]
    harness.run_all(
        [
            harness.Check(f"{each}/{case.parent.name}/{case.stem}", partial(check, options.build, case, each))
            for case, each in pairs
        ],
        options.keep,
    )


if __name__ == "__main__":
    main()
