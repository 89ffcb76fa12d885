#!/usr/bin/env python3
"""Builds the kernels of examples/languages, runs them on every device, and checks what `reach compile` refuses."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import ROOT, Check, execute, parser, run_all
from outputs import devices, expect, refusal

SKIPPED = 77
HERE = Path(__file__).resolve().parent
EXAMPLES = ROOT / "examples/languages"
BUILTINS = ROOT / "attributes/languages"


def from_c(source: Path, _output: Path) -> Path:
    return source


def from_d(source: Path, output: Path, flags: str = "") -> Path:
    execute("ldc2", "-c", "--output-bc", "-g", f"-I{BUILTINS}", *flags.split(), source, "-of", output)
    return output


def from_rust(source: Path, output: Path, flags: str = "-O -Cno-prepopulate-passes") -> Path:
    execute("rustc", "--edition=2024", "--crate-type=lib", "--emit=llvm-bc", "-g", *flags.split(), source, "-o", output)
    return output


def from_fortran(source: Path, output: Path, flags: str = "-mllvm -opt-bisect-limit=0") -> Path:
    modules = output.with_suffix(".modules")
    modules.mkdir()
    execute("flang-22", "-fsyntax-only", f"-J{modules}", BUILTINS / "reach_kernel.f90")
    execute("flang-22", "-c", "-emit-llvm", "-g", "-O2", *flags.split(), f"-J{modules}", source, "-o", output)
    return output


Emitter = Callable[[Path, Path], Path]


@dataclass(frozen=True)
class Language:
    compiler: str
    suffix: str
    ways: dict[str, Emitter]
    """The first is the one that the manual gives."""
    failure: str
    """What the example reports when it has too few values."""
    refusals: dict[str, tuple[Emitter, Path, str]]


OPTIMISED = "has been through LLVM's optimiser, which may have copied its calls of reach_builtin_barrier"
LANGUAGES = {
    "c": Language("clang-22", "c", {"source": from_c}, r"first \+ chunk <= count", {}),
    "d": Language(
        "ldc2",
        "d",
        {"plain": from_d, "better_c": partial(from_d, flags="-betterC")},
        "out of bounds|array overflow",
        {
            "runtime": (from_d, HERE / "runtime.d", r"runtime\.d:8:.*'_d_newarray\w*', which is in the D runtime"),
            "optimised": (partial(from_d, flags="-O2"), EXAMPLES / "odd_squares.d", OPTIMISED),
        },
    ),
    "rust": Language(
        "rustc",
        "rs",
        {"release": from_rust, "debug": partial(from_rust, flags="")},
        "an index is out of bounds",
        {
            "runtime": (from_rust, HERE / "runtime.rs", r"runtime\.rs:7:.*'core::.*from_utf8', which is in the Rust"),
            "optimised": (partial(from_rust, flags="-O"), EXAMPLES / "odd_squares.rs", OPTIMISED),
        },
    ),
    "fortran": Language(
        "flang-22",
        "f90",
        {"plain": from_fortran},
        "too few values",
        {
            "runtime": (
                from_fortran,
                HERE / "runtime.f90",
                r"runtime\.f90:5:.*'_FortranAio\w+', which is in the Fortran",
            ),
            "optimised": (partial(from_fortran, flags=""), EXAMPLES / "odd_squares.f90", OPTIMISED),
        },
    ),
}


def launch_everywhere(build: Path, module: Path, kernel: str) -> None:
    for device in devices(build):
        output = execute("env", f"REACH_DEVICE={device}", build / "examples/languages/launch", module, kernel)
        expect(f"right sums on {device}", output)


def fail_everywhere(build: Path, module: Path, kernel: str, message: str) -> None:
    for device in devices(build):
        launch = ("env", f"REACH_DEVICE={device}", build / "examples/languages/launch")
        expect(message, refusal(*launch, module, kernel, 2047))


def check_example(build: Path, language: Language, emit: Emitter, stem: Path) -> None:
    code = emit(EXAMPLES / f"odd_squares.{language.suffix}", stem.with_suffix(".bc"))
    module = stem.with_suffix(".rmod")
    sources = (EXAMPLES / "mixed.cpp", code)
    execute(build / "bin/reach", "compile", *sources, "--entry", "odd_squares", "--reach-targets=gfx942", "-o", module)
    launch_everywhere(build, module, "odd_squares")
    launch_everywhere(build, module, "mixed")
    fail_everywhere(
        build, module, "odd_squares", rf"odd_squares\.{language.suffix}:\d+: .*({language.failure}).*\[item 255 "
    )


def check_everyday(build: Path, source: Path, emit: Emitter, stem: Path) -> None:
    code, module = emit(source, stem.with_suffix(".bc")), stem.with_suffix(".rmod")
    execute(build / "bin/reach", "compile", code, "--entry", "everyday", "--reach-targets=gfx942", "-o", module)
    launch_everywhere(build, module, "everyday")
    fail_everywhere(build, module, "everyday", rf"{source.name}:\d+: (aborted: an odd count|uncaught exception)")


def check_refusal(build: Path, emit: Emitter, source: Path, message: str, stem: Path) -> None:
    code = emit(source, stem.with_suffix(".bc"))
    expect(message, refusal(build / "bin/reach", "compile", code, "--entry", source.stem, "-o", stem))


def check_marked_c(build: Path, stem: Path) -> None:
    """C23 has the attribute too."""
    source, module = stem.with_suffix(".c"), stem.with_suffix(".rmod")
    text = (EXAMPLES / "odd_squares.c").read_text()
    source.write_text(text.replace("void odd_squares(", "[[reach::kernel]] void odd_squares("))
    execute(build / "bin/reach", "compile", source, "-o", module)
    launch_everywhere(build, module, "odd_squares")


def check_text(build: Path, stem: Path) -> None:
    """IR as text, from an editor that writes a BOM and CRLF, in a file with an odd name."""
    source, module = stem.with_name("-odd é name.ll"), stem.with_suffix(".rmod")
    text = execute("clang-22", "-S", "-emit-llvm", f"-I{build}/include", EXAMPLES / "odd_squares.c", "-o", "-")
    source.write_text(text, encoding="utf-8-sig", newline="\r\n")
    execute(build / "bin/reach", "compile", source, "--entry", "odd_squares", "-o", module)
    launch_everywhere(build, module, "odd_squares")


def from_next_llvm(bitcode: bytes) -> bytes:
    """Bitcode starts with the name of its producer, in six bits for each character and from any bit."""
    alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
    old, new = ("".join(f"{alphabet.index(each):06b}" for each in name[::-1]) for name in ("LLVM22", "LLVM23"))
    bits = f"{int.from_bytes(bitcode, 'little'):b}"
    return int(bits.replace(old, new), 2).to_bytes(len(bitcode), "little")


def check_bad_input(build: Path, stem: Path) -> None:
    good = b"define void @k(ptr %p) { ret void }\n"
    stem.with_suffix(".ll").write_bytes(good)
    execute("llvm-as-22", stem.with_suffix(".ll"), "-o", stem.with_suffix(".bc"))
    bitcode = stem.with_suffix(".bc").read_bytes()
    invalid = b"define void @k() {\n %a = add i32 %b, 1\n %b = add i32 %a, 1\n ret void }\n"
    debug = b'!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'
    for suffix, contents, message in (
        (".bc", from_next_llvm(bitcode), "bitcode from LLVM 23, and Reach reads up to LLVM 22"),
        (".bc", bitcode[:200], "cannot read '.*': "),
        (".bc", b"", "no source defines the entry point 'k'"),
        (".ll", b"\n\ndefine nonsense", "cannot read '.*': line 3: "),
        (".ll", invalid + debug, "its IR is not valid: Instruction does not dominate"),
        (".ll", b'target triple = "aarch64-linux-gnu"\n' + good, "it is for aarch64.*compile it for the host"),
        (".ll", b"define i32 @k() { ret i32 0 }", "'k' must return nothing"),
        (".ll", b"define void @k(i32 %a, {i64, ptr} %b) { ret void }", "argument 2 of 'k' is neither a scalar nor"),
        (".ll", b"declare void @f()\ndefine void @k() { call void @f() ret void }", "'f', which has no visible def"),
    ):
        stem.with_suffix(suffix).write_bytes(contents)
        expect(message, refusal(build / "bin/reach", "compile", stem.with_suffix(suffix), "--entry", "k", "-o", stem))


def why_unavailable(language: Language) -> str | None:
    if shutil.which(language.compiler) is None:
        return f"{language.compiler} is not installed"
    if language.compiler != "rustc":
        return None
    found = re.search(r"release: 1\.(\d+).*LLVM version: (\d+)", execute("rustc", "-vV"), re.DOTALL)
    is_usable = found and int(found[1]) >= 85 and int(found[2]) <= 22
    return None if is_usable else "it needs rustc 1.85 or later, on LLVM 22 or earlier"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("language", choices=[*LANGUAGES, "ir"])
    given = options.parse_args()
    build = given.build.resolve()
    os.environ["REACH_CACHE_DIR"] = str(build / "tests/cache")
    checks = []
    if given.language == "ir":
        checks += [Check("text", partial(check_text, build)), Check("bad_input", partial(check_bad_input, build))]
    else:
        language = LANGUAGES[given.language]
        if reason := why_unavailable(language):
            print(f"skipped: {reason}")
            sys.exit(SKIPPED)
        for name, emit in language.ways.items():
            checks.append(Check(f"{given.language}/{name}", partial(check_example, build, language, emit)))
        if (source := HERE / f"everyday.{language.suffix}").exists():
            emit = next(iter(language.ways.values()))
            checks.append(Check(f"{given.language}/everyday", partial(check_everyday, build, source, emit)))
        for name, case in language.refusals.items():
            checks.append(Check(f"{given.language}/{name}", partial(check_refusal, build, *case)))
    if given.language == "c":
        checks.append(Check("c/marked", partial(check_marked_c, build)))
    run_all(checks, given.keep)


if __name__ == "__main__":
    main()
