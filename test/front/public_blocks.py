"""Checks that the building blocks use only the public language.

Inside cubex::detail they could name its secrets unawares, so this compiles a copy of them that stands outside it.

usage: public_blocks.py COMPILER [FLAG...]
"""

import pathlib
import re
import subprocess
import sys
import tempfile

INCLUDE = pathlib.Path(__file__).resolve().parents[2] / "include"
SOURCE = """
#include <cubex/lang.hpp>
namespace cubex::blocks {
namespace maps = detail::maps;  // the parts of `map`, which is a building block too
}
#include <cubex/kernels.hpp>
"""


def main():
    with tempfile.TemporaryDirectory() as folder:
        for header in INCLUDE.glob("cubex/kernels/**/*.hpp"):
            text = header.read_text().replace("detail::blocks", "blocks")
            assert not re.search(r"\bdetail::", text), f"{header} names a detail of the language"
            copy = folder / header.relative_to(INCLUDE)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text)
        compiler, *flags = sys.argv[1:]
        command = [compiler, f"-I{folder}", *flags, "-fsyntax-only", "-x", "c++", "-"]
        return subprocess.run(command, input=SOURCE, text=True, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
