#!/usr/bin/env python3
"""Checks that the edges example sees a drawing on a transparent background."""

import struct
import sys
import zlib
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

SIDE = 16


def square(ink: bytes, background: bytes) -> bytes:
    """A PNG with four bytes for each pixel."""
    middle = range(SIDE // 4, 3 * SIDE // 4)
    rows = (b"".join(ink if x in middle and y in middle else background for x in range(SIDE)) for y in range(SIDE))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", SIDE, SIDE, 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    )
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def check(build: Path, shade: int, stem: Path) -> None:
    def edges(background: bytes) -> bytes:
        given, found = stem.with_suffix(".png"), stem.with_suffix(".edges.png")
        given.write_bytes(square(bytes([shade, shade, shade, 255]), background))
        harness.execute("env", "REACH_DEVICE=serial", build / "examples/edges", given, found)
        return found.read_bytes()

    if edges(bytes(4)) != edges(bytes([128, 128, 128, 255])):
        raise harness.CheckError("a transparent background gives other edges than a grey one")


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    shades = {"black": 0, "white": 255}
    harness.run_all(
        [harness.Check(name, partial(check, options.build, shade)) for name, shade in shades.items()], options.keep
    )


if __name__ == "__main__":
    main()
