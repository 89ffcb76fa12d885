"""Checks on what commands print."""

import os
import re
from pathlib import Path

from harness import CheckError, execute


def expect(pattern: str, text: str) -> None:
    if not re.search(pattern, text):
        raise CheckError(f"expected /{pattern}/ in:\n{text}")


def refusal(*command: object) -> str:
    """What a command prints. It must fail with status 1, and so must not crash."""
    return execute("sh", "-c", '"$@" 2>&1; test $? = 1', "sh", *command)


def devices(prefix: Path) -> list[str]:
    """$REACH_DEVICE, or else all that the tool in this build folder or installation lists."""
    if chosen := os.environ.get("REACH_DEVICE"):
        return [chosen]
    listed = execute(prefix / "bin/reach", "devices")
    expect(r"(?m)^host\b", listed)
    return [line.split()[0] for line in listed.splitlines() if "unavailable" not in line]
