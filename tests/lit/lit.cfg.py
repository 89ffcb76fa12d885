"""Configures lit. Tests are files with RUN lines; `split-file` gives one test several sources."""

import os
from pathlib import Path

import lit.formats

build = Path(lit_config.params["build"])
llvm = lit_config.params["llvm"]
here = Path(__file__).resolve().parent

config.name = "Reach"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".ll", ".test"]
config.excludes = ["inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "tests/lit")

config.environment.update(os.environ)
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), str(build / "tests"), llvm, os.environ["PATH"]])
config.environment["REACH_CACHE_DIR"] = str(build / "tests/cache")

config.substitutions += [
    ("%build", str(build)),
    ("%root", str(here.parents[1])),
    ("%refused", "not reach++ -fno-caret-diagnostics"),
    ("%on_each_device", str(here / "inputs/on_each_device")),
]
