#!/usr/bin/env python3
"""Builds random compositions of views and algorithms, runs them on every device, and compares them with NumPy."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import harness

MOST_ELEMENTS = 60000
MOST_AXES = 4
PROGRAM = """#include "views/numpy_cases.hpp"
int main(int, char** arguments) {{
  numpy_cases cases(arguments[1]);
{}
}}
"""


@dataclass(frozen=True)
class View:
    """One view, as C++ and as NumPy sees it."""

    code: str
    values: NDArray[np.int64]


def listed(numbers: object) -> str:
    return ", ".join(str(each) for each in np.atleast_1d(np.array(numbers)))


def sliced(dice: random.Random, v: View) -> View:
    ranges, values = [], v.values
    for axis, size in enumerate(values.shape):
        first, last, step = (
            dice.randint(0, size // 3),
            size - dice.randint(0, size // 3),
            dice.choice([1, 1, 2, -1, -3]),
        )
        ranges.append(f"nd::range({first}, {last}{'' if step == 1 else f', {step}'})")
        values = values.take(np.arange(first, last)[::step], axis)
    return View(f"{v.code}({', '.join(ranges)})", values)


def operations(dice: random.Random, v: View) -> dict[str, Callable[[], View]]:
    """Each raises ValueError or IndexError if it does not apply to this shape."""
    c, a = v.code, v.values
    axis, turns, width = dice.randrange(a.ndim), dice.randint(-3, 5), dice.randint(1, 3)
    order = dice.sample(range(a.ndim), a.ndim)
    window = [dice.randint(1, min(3, size)) for size in a.shape]
    inner = tuple(range(a.ndim, 2 * a.ndim))
    every = (slice(None, None, step) for step in window)
    row, rows = np.arange(a.shape[-1]), np.arange(6).reshape(2, 3) * 5 % a.shape[0]
    small = np.arange(np.prod(window)).reshape(window)
    return {
        "slice": lambda: sliced(dice, v),
        "index": lambda: View(f"{c}[{len(a) // 2}]", np.asarray(a[len(a) // 2])),
        "transposed": lambda: View(f"nd::transposed({c})", a.T),
        "permuted": lambda: View(f"nd::permuted<{listed(order)}>({c})", a.transpose(order)),
        "swapped": lambda: View(f"nd::swapped<0, {axis}>({c})", a.swapaxes(0, axis)),
        "reversed": lambda: View(f"nd::reversed<{axis}>({c})", np.flip(a, axis)),
        "strided": lambda: View(f"nd::strided<{axis}>({c}, 2)", a.take(np.arange(0, a.shape[axis], 2), axis)),
        "rotated": lambda: View(
            f"nd::rotated<{order[0]}, {order[1]}>({c}, {turns})", np.rot90(a, turns, (order[0], order[1]))
        ),
        "reshape": lambda: View(f"nd::reshape({c}, {listed(a.shape[::-1])})", a.reshape(a.shape[::-1])),
        "flattened": lambda: View(f"nd::flattened({c})", a.ravel()),
        "unsqueeze": lambda: View(f"nd::unsqueeze<{axis + 1}>({c})", np.expand_dims(a, axis + 1)),
        "squeeze": lambda: View(f"nd::squeeze<{axis}>({c})", a.squeeze(axis)),
        "broadcast": lambda: View(f"nd::broadcast({c}, 3, {listed(a.shape)})", np.broadcast_to(a, (3, *a.shape))),
        "diagonal": lambda: View(f"nd::diagonal({c})", a[(np.arange(min(a.shape)),) * a.ndim]),
        "drop_borders": lambda: View(f"nd::drop_borders({c})", a[(slice(1, -1),) * a.ndim]),
        "clamp": lambda: View(f"nd::padded<nd::border::clamp>({c}, {width})", np.pad(a, width, "edge")),
        "wrap": lambda: View(f"nd::padded<nd::border::wrap>({c}, {width})", np.pad(a, width, "wrap")),
        "constant": lambda: View(f"nd::padded({c}, {width}, -4)", np.pad(a, width, constant_values=-4)),
        "concatenate": lambda: View(
            f"nd::concatenate<{axis}>({c}, nd::repeat(9, {listed(a.shape)}))",
            np.concatenate([a, np.full_like(a, 9)], axis),
        ),
        "gather": lambda: View(f"nd::gather({c}, nd::iota(2, 3) * 5 % {len(a)})", a[rows]),
        "windows": lambda: View(
            f"nd::map(nd::windows<{listed(window)}>({c}), total)", sliding_window_view(a, tuple(window)).sum(inner)
        ),
        "blocks": lambda: View(
            f"nd::unpack(nd::blocks({c}, {listed(window)}))", sliding_window_view(a, tuple(window))[tuple(every)]
        ),
        "along_dim": lambda: View(f"nd::map(nd::along_dim<{axis}>({c}), total)", np.asarray(a.sum(axis))),
        "diff": lambda: View(f"nd::diff<{axis}>({c})", np.diff(a, axis=axis)),
        "kronecker": lambda: View(
            f"nd::kronecker({c}, nd::iota({listed(window)}))", np.kron(a, small).astype(np.int64)
        ),
        "arithmetic": lambda: View(f"(3 * abs({c}) - nd::iota({len(row)}))", 3 * abs(a) - row),
        "maximum": lambda: View(f"maximum(-{c}, 5)", np.maximum(-a, 5)),
    }


def composed(dice: random.Random, view: View, unused: list[str]) -> View:
    """Applies four operations, preferring those that no case has had yet."""
    for _ in range(4):
        choices = operations(dice, view)
        for name in unused + dice.sample(sorted(choices), len(choices)):
            try:
                result = choices[name]()
            except (ValueError, IndexError):
                continue
            if 1 <= result.values.ndim <= MOST_AXES and 4 <= result.values.size <= MOST_ELEMENTS:
                view = result
                unused[:] = [each for each in unused if each != name]
                break
    return view


def finished(dice: random.Random, kind: int, v: View) -> View:
    """An algorithm that writes `out`."""
    c, a = v.code, v.values
    axis = dice.randrange(a.ndim)
    choices = [
        View(f"reach::assign(q, out, {c})", a),
        View(f"reach::reduce_along<{axis}>(q, out, {c}, 1L)", np.asarray(a.sum(axis) + 1)),
        View(f"reach::inclusive_scan(q, out, {c})", a.cumsum().reshape(a.shape)),
        View(f"reach::assign(q, nd::transposed(out), {c})", a.T),
        View(f"reach::argmin_along<{axis}>(q, out, {c})", np.asarray(a.argmin(axis))),
        View(f"reach::histogram(q, out, {c})", np.bincount(a[(a >= 0) & (a < 30)], minlength=30)),
    ]
    return choices[kind % len(choices)]


def check(build: Path, seed: int, program: Path) -> None:
    dice = random.Random(seed)
    names = sorted(operations(dice, View("", np.zeros(1, np.int64))))
    unused = names[seed % 2 :: 2]
    lines = []
    for case in range(6):
        sizes = [dice.choice([1, 3, 8, 17, 40]) for _ in range(dice.randint(1, 2))] + [dice.choice([9, 32])]
        given = np.random.default_rng([seed, case]).integers(-50, 50, sizes)
        # Every byte order and element order that a file can have.
        np.save(f"{program}.{case}.in.npy", given.astype(dice.choice(["<i8", ">i8"]), order="F" if case % 2 else "C"))
        result = finished(dice, case, composed(dice, View("in", given), unused))
        np.save(f"{program}.{case}.expected.npy", result.values)
        lines.append(
            f"  cases.run<{given.ndim}, {result.values.ndim}>({case}, "
            f"[](reach::queue& q, auto out, auto in) {{ {result.code}; }});"
        )
    source = Path(f"{program}.cpp")
    source.write_text(PROGRAM.format("\n".join(lines)))
    harness.execute(
        build / "bin/reach++", "-O1", "-Wall", "-Wextra", "-Werror", "-I", harness.ROOT / "tests", source, "-o", program
    )
    harness.execute(program, program)
    for case, line in enumerate(lines):
        if not np.array_equal(np.load(f"{program}.{case}.out.npy"), np.load(f"{program}.{case}.expected.npy")):
            raise harness.CheckError(f"NumPy reads other values from the saved result of\n{line}")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=2, help="programs to build, of six compositions each")
    options = parser.parse_args()
    checks = [harness.Check(f"seed_{seed}", partial(check, options.build, seed)) for seed in range(options.seeds)]
    harness.run_all(checks, options.keep)


if __name__ == "__main__":
    main()
