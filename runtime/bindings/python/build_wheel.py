#!/usr/bin/env python3
"""build_wheel.py WHEEL VERSION FILE...: packs the package beside this script, and the built files, as a wheel."""

import base64
import hashlib
import sys
import zipfile
from pathlib import Path

METADATA = """Metadata-Version: 2.1
Name: reach
Version: {version}
Summary: Runs C++ kernels on GPUs and the host, over NumPy, PyTorch and CuPy arrays
Requires-Python: >=3.11
Requires-Dist: numpy>=1.24
"""


def main(wheel: str, version: str, *built: str) -> None:
    package = Path(__file__).with_name("reach")
    paths = [*sorted(each for each in package.glob("*.*")), *map(Path, built)]
    files = {f"reach/{each.name}": each.read_bytes() for each in paths}
    info = f"reach-{version}.dist-info"
    tag = Path(wheel).stem.split("-", 2)[2]
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: reach\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for name, contents in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(contents)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main(*sys.argv[1:])
