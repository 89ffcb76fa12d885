#!/usr/bin/env python3
"""Builds and runs a consumer outside the checkout, from each way of getting Reach and with users' tools."""

import os
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import ROOT, Check, CheckError, NotApplicableError, execute, parser, run_all
from outputs import devices, expect, refusal

CONSUMER = Path(__file__).resolve().parent / "consumer"


def require(*programs: str) -> None:
    for each in programs:
        if shutil.which(each) is None:
            raise NotApplicableError(f"{each} is not installed")


def install_and_move(build: Path, folder: Path, name: str = "moved é tree") -> Path:
    execute("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / name)


def configure(folder: Path, *options: str, compiler: str = "clang++-22") -> Path:
    source, output = folder / "consumer", folder / f"build-{compiler}"
    shutil.copytree(CONSUMER, source, dirs_exist_ok=True)
    execute("cmake", "-S", source, "-B", output, "-GNinja", f"-DCMAKE_CXX_COMPILER={compiler}", *options)
    return output


def build_and_run(output: Path, prefix: Path) -> None:
    execute("cmake", "--build", output)
    cache = output / "cache"
    for device in devices(prefix):
        environment = ("env", f"REACH_DEVICE={device}", f"REACH_CACHE_DIR={cache}")
        expect(r"^42 35\n$", execute(*environment, output / "app", "5 * 7"))
        expect(r"^42\n$", execute(*environment, output / "loader", output / "answer.rmod"))
    expect("sm_80", execute(prefix / "bin/reach", "inspect", output / "app"))
    # An entry lists the files that it was compiled from.
    if not any(bytes(prefix / "lib/reach/prelude.pch") in each.read_bytes() for each in cache.iterdir()):
        raise CheckError("the JIT did not use this tree's precompiled prelude")


def check_moved_tree(build: Path, folder: Path) -> None:
    prefix = install_and_move(build, folder)
    build_and_run(configure(folder, f"-DCMAKE_PREFIX_PATH={prefix}"), prefix)
    execute(prefix / "bin/reach++", CONSUMER / "app.cpp", CONSUMER / "scaling.cpp", "-o", folder / "app")
    expect(r"^42\n$", execute(folder / "app"))
    expect("LLVM Exceptions to the Apache 2.0 License", (prefix / "share/doc/reach/LICENSE").read_text())
    for program in (*prefix.glob("bin/*"), *prefix.glob("lib/*.so"), *prefix.glob("lib/reach/reach-*"), folder / "app"):
        if str(build) in execute("ldd", program):
            raise CheckError(f"{program} uses the build folder")


def check_pkg_config(build: Path, folder: Path) -> None:
    require("pkg-config")
    prefix = install_and_move(build, folder, "moved")

    def flags(package: str) -> list[str]:
        return shlex.split(
            execute("env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", "pkg-config", "--cflags", "--libs", package)
        )

    sources = (CONSUMER / "app.cpp", CONSUMER / "scaling.cpp")
    execute("clang++-22", "-std=c++20", *sources, *flags("reach-kernels"), "-o", folder / "app")
    expect("spirv", execute(prefix / "bin/reach", "inspect", folder / "app"))
    expect(r"^42\n$", execute(folder / "app"))
    execute("g++", "-std=c++20", *sources, *flags("reach"), "-o", folder / "plain")
    expect(r"^42\n$", execute("env", "REACH_DEVICE=host", folder / "plain"))


def check_debs(build: Path, folder: Path) -> None:
    require("dpkg-deb")
    execute("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    [runtime], [development] = folder.glob("reach-runtime_*.deb"), folder.glob("reach-dev_*.deb")
    expect(r"reach-runtime \(= .*clang-22", execute("dpkg-deb", "--field", development, "Depends"))
    for package, root in ((runtime, "both"), (development, "both"), (runtime, "alone")):
        execute("dpkg-deb", "--extract", package, folder / root)
    output = configure(folder, f"-DCMAKE_PREFIX_PATH={folder}/both/usr")
    build_and_run(output, folder / "both/usr")

    shutil.rmtree(folder / "both")
    alone = folder / "alone/usr"
    needs = execute("dpkg-deb", "--field", runtime, "Depends") + execute("ldd", alone / "bin/reach")
    if any(each in needs for each in ("libllvm", "libLLVM", "clang")):
        raise CheckError(f"the runtime package needs LLVM:\n{needs}")
    for device in devices(alone):
        environment = ("env", f"REACH_DEVICE={device}", f"LD_PRELOAD={alone}/lib/libreach.so.0")
        expect(r"^42\n$", execute(*environment, output / "app"))
        expect(r"^42\n$", execute(*environment, output / "loader", output / "answer.rmod"))
    text = refusal(alone / "bin/reach", "compile", CONSUMER / "answer.c", "-o", folder / "none.rmod")
    expect("install Reach's development package", text)


def check_fetch_content(_build: Path, folder: Path) -> None:
    require("git")
    # A repository of its own holds what is not yet committed too.
    repository = folder / "reach.git"
    git = ("git", "-C", ROOT, f"--git-dir={repository}", f"--work-tree={ROOT}")
    execute("git", "init", "--bare", "--initial-branch=main", repository)
    execute(*git, "add", "CMakeLists.txt", "attributes", "cmake", "plugin", "runtime", "stdlib", "tools")
    execute(*git, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", "commit", "-m", "Test")
    output = configure(folder, f"-DREACH_URL=file://{repository}", "-DCMAKE_CXX_FLAGS=-O0")
    for target in ("reach", "reach_plugin"):  # In steps, since each command has a time limit.
        execute("cmake", "--build", output, "--target", target)
    build_and_run(output, output / "_deps/reach-build")
    execute("cmake", "--install", output, "--prefix", folder / "installed")
    if installed := list(folder.glob("installed/**/*.*")):
        raise CheckError(f"Reach added to the consumer's installation: {installed}")


def check_wrong_compiler(build: Path, folder: Path) -> None:
    require("clang++-14")
    prefix = install_and_move(build, folder)
    text = refusal("clang++-14", f"-fplugin={prefix}/lib/libreach-plugin.so", "-fsyntax-only", CONSUMER / "scaling.cpp")
    expect(r"^error: the Reach plugin needs clang 22, but this is .*version 14.*\n$", text)
    for compiler in ("clang++-14", "g++"):
        output = configure(folder, f"-DCMAKE_PREFIX_PATH={prefix}", compiler=compiler)
        execute("cmake", "--build", output, "--target", "loader")
        expect("error: .*Reach::kernels needs clang 22", refusal("cmake", "--build", output, "--target", "scaling"))


def check_clangd(build: Path, folder: Path) -> None:
    require("clangd-22")
    prefix = install_and_move(build, folder)
    flags = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"
    output = configure(folder, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", flags)
    source = folder / "consumer/app.cpp"
    clangd = ("clangd-22", f"--compile-commands-dir={output}", f"--check={source}", "--check-locations=false")
    execute(*clangd)
    source.write_text(source.read_text().replace("(1, 14, ", "(1, "))
    expect("too few arguments", execute("sh", "-c", '! "$@" 2>&1', "sh", *clangd))


def check_ccache(build: Path, folder: Path) -> None:
    require("ccache")
    prefix = install_and_move(build, folder)
    plugin = prefix / "lib/libreach-plugin.so"
    ccache = ("env", f"CCACHE_DIR={folder}/cache", "CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime", "ccache")
    source, output = folder / "kernel.cpp", folder / "kernel.o"
    source.write_text("[[reach::kernel]] void set(int* out) { *out = 1; }\n")

    def compile_for(target: str, hits: int, *compiler: object) -> None:
        output.unlink(missing_ok=True)
        execute(*ccache, "--zero-stats")
        execute(*ccache, *compiler, f"-fplugin-arg-reach-targets={target}", "-c", source, "-o", output)
        expect(rf"(?ms)^cache_miss\t{1 - hits}$.*^direct_cache_hit\t{hits}$", execute(*ccache, "--print-stats"))
        expect(target, execute(prefix / "bin/reach", "inspect", output))

    for compiler in ((prefix / "bin/reach++",), ("clang++-22", f"-fplugin={plugin}")):
        compile_for("sm_80", 0, *compiler)
        compile_for("sm_80", 1, *compiler)
        compile_for("sm_90", 0, *compiler)
    os.utime(plugin, (1, 1))
    compile_for("sm_80", 0, "clang++-22", f"-fplugin={plugin}")


def check_tool_mistakes(build: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    tool, source = build / "bin/reach", folder / "kernel.cpp"
    source.write_text("[[reach::kernel]] void set(int* out) { *out = 1; }\n")
    for command in "compile", "translate":
        expect("would overwrite its source", refusal(tool, command, source, "-o", f"{folder}/./kernel.cpp"))
    expect("takes one target", refusal(tool, "translate", source, "--target", "sm_80,spirv"))
    execute(build / "bin/reach++", "--reach-targets=host", "-c", source, "-o", folder / "kernel.o")
    execute("ar", "rc", folder / "mixed.a", source, folder / "kernel.o")
    expect(r"set\(int", execute(tool, "inspect", folder / "mixed.a"))


CHECKS = {
    "fetch_content": check_fetch_content,  # The longest starts first.
    "moved_tree": check_moved_tree,
    "pkg_config": check_pkg_config,
    "debs": check_debs,
    "wrong_compiler": check_wrong_compiler,
    "clangd": check_clangd,
    "ccache": check_ccache,
    "tool_mistakes": check_tool_mistakes,
}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("checks", nargs="*", help=f"some of {', '.join(CHECKS)}; by default all")
    given = options.parse_args()
    build = given.build.resolve()
    os.environ["REACH_CACHE_DIR"] = str(build / "tests/cache")
    names = [name for name in CHECKS if not given.checks or name in given.checks]
    run_all([Check(name, partial(CHECKS[name], build)) for name in names], given.keep)


if __name__ == "__main__":
    main()
