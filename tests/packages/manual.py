#!/usr/bin/env python3
"""Checks that the manual's code is that of the examples, or else runs."""

import os
import re
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import ROOT, Check, CheckError, execute, parser, run_all
from outputs import expect

SCALE = """
template <class T> [[reach::kernel]] void scale(T a, T* x) { x[reach::global_id()] *= a; }
template void scale(float, float*);
"""
PROGRAM = """
#include <reach/reach.hpp>
{kernels}
int main() {{
  const std::size_t n = 64;
  reach::queue q;
  reach::buffer x(q, std::vector(n, 1.0F));
  {statements}
  std::printf("x is %.3f\\n", q.read(x)[0]);
}}
"""


def blocks(page: str, language: str) -> list[str]:
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text())
    if not found:
        raise CheckError(f"{page} has no block of {language}")
    return found


def check_readme(_stem: Path) -> None:
    if blocks("README.md", "cpp")[0] != (ROOT / "examples/saxpy.cpp").read_text():
        raise CheckError("the README's kernel is not examples/saxpy.cpp")


def check_quotations(page: str, language: str, sources: str, _stem: Path) -> None:
    texts = [" ".join(each.read_text().split()) for each in ROOT.glob(sources)]
    for block in blocks(page, language):
        if not any(" ".join(block.split()) in text for text in texts):
            raise CheckError(f"{page} quotes what is not in {sources}:\n{block}")


def check_snippets(build: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    statements = [*blocks("docs/runtime.md", "cpp"), *blocks("docs/modules.md", "cpp")]
    kernels = "".join(blocks("docs/kernel-language.md", "cpp"))
    text = PROGRAM.format(kernels=kernels, statements="".join(f"{{\n{each}}}\n" for each in statements))
    (folder / "main.cpp").write_text(text)
    (folder / "scale.cpp").write_text(SCALE)
    execute(build / "bin/reach", "compile", folder / "scale.cpp", "-o", folder / "kernels.rmod")
    execute(build / "bin/reach++", folder / "main.cpp", "-o", folder / "main")
    # The snippets of docs/modules.md make 2 sin((2 x)^3) of x.
    expect(r"scale<float>\(float a, float \*x\)\nx is 1.979\n$", execute("env", "-C", folder, "./main"))


def main() -> None:
    given = parser(__doc__).parse_args()
    build = given.build.resolve()
    os.environ["REACH_CACHE_DIR"] = str(build / "tests/cache")
    checks = [
        Check("readme", check_readme),
        Check("tutorial", partial(check_quotations, "docs/tutorial.md", "cpp", "examples/*.cpp")),
        Check("languages", partial(check_quotations, "docs/languages.md", "d", "examples/languages/*.d")),
        Check("c_api", partial(check_quotations, "docs/runtime.md", "c", "tests/packages/consumer/*.c")),
        Check("snippets", partial(check_snippets, build)),
    ]
    run_all(checks, given.keep)


if __name__ == "__main__":
    main()
