#!/usr/bin/env python3
"""Checks, with no GPU, every PTX and AMDGCN image of the conformance suite as its driver would."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness


def check_ptx(image: Path, output: Path) -> None:
    assembler = shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")
    if assembler is None:
        raise harness.NotApplicableError("there is no ptxas")
    harness.execute(assembler, "-O1", "-arch=sm_90", image, "-o", output)


def check_amdgcn(image: Path, passed_bytes: int, _: Path) -> None:
    listing = harness.execute("llvm-readelf-22", "--notes", "--dyn-syms", image)
    symbol = image.name.split(".")[0]
    found = {
        "undefined symbols": re.findall(r" UND (\S+)", listing),
        "arguments": re.findall(r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(\w+)", listing),
        "segment": re.findall(r"\.kernarg_segment_size: +(\d+)", listing),
        "descriptor": re.findall(r"\.symbol: +(\S+)", listing),
        "dynamic stack": re.findall(r"\.uses_dynamic_stack: +true", listing),
    }
    expected = {
        "undefined symbols": [],
        "arguments": [("0", str(passed_bytes), "by_value")],
        "segment": [str(passed_bytes)],
        "descriptor": [f"{symbol}.kd"],
        "dynamic stack": [],
    }
    if found != expected:
        raise harness.CheckError(f"found {found}, not {expected}")


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    folder = options.build / "tests/images"
    shutil.rmtree(folder, ignore_errors=True)
    listing = harness.execute(
        options.build / "bin/reach", "inspect", options.build / "tests/conformance", "--extract", folder
    )
    passed = dict(re.findall(r"symbol (\S+)\n.*the driver passes (\d+)", listing))
    checks = [harness.Check(image.name, partial(check_ptx, image)) for image in sorted(folder.glob("*.sm_*"))]
    checks += [
        harness.Check(image.name, partial(check_amdgcn, image, int(passed[image.name.split(".")[0]])))
        for image in sorted(folder.glob("*.gfx*"))
    ]
    if not any(folder.glob("*.sm_*")) or not any(folder.glob("*.gfx*")):
        sys.exit(f"the conformance suite lacks PTX or AMDGCN images:\n{listing}")
    harness.run_all(checks, options.keep)


if __name__ == "__main__":
    main()
