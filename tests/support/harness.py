"""Builds programs with reach++, runs them, and reports; shared by the suites that compile many programs."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 240


class CheckError(Exception):
    """A command did not succeed."""


class NotApplicableError(Exception):
    """The check cannot be made here."""


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[Path], None]
    """Gets the path, without a suffix, at which to put its files."""


def parser(description: str) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--build", type=Path, default=ROOT / "build", help="Reach's build folder")
    result.add_argument("--keep", type=Path, help="keep the programs in this folder, to run on another machine")
    return result


def execute(*command: object) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired as problem:
        raise CheckError(str(problem)) from problem
    if done.returncode != 0:
        raise CheckError(f"{' '.join(words)}\nexit status {done.returncode}\n{done.stdout}{done.stderr[:6000]}")
    return done.stdout


def run_all(checks: Sequence[Check], keep: Path | None) -> None:
    """Runs the checks in parallel, and exits with 1 if any fails."""

    def attempt(check: Check) -> str:
        start = time.monotonic()
        outcome, details = "passed", ""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                check.run((keep or Path(scratch)) / check.name.replace("/", "-"))
            except CheckError as problem:
                outcome, details = "failed", f"\n{problem}"
            except NotApplicableError as reason:
                outcome, details = "skipped", f": {reason}"
        print(f"{outcome} {check.name} ({time.monotonic() - start:.1f} s){details}", flush=True)
        return outcome

    if keep:
        keep.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(attempt, checks))
    print(", ".join(f"{outcomes.count(each)} {each}" for each in ("passed", "failed", "skipped")))
    sys.exit(1 if "failed" in outcomes or "passed" not in outcomes else 0)
