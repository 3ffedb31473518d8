"""Checks the rules of docs/architecture.md that a compiler does not.

usage: house.py SOURCE_ROOT BACKEND...
"""

import pathlib
import re
import sys

from cases import finish, verdict

MOST_FILES = 25
MOST_COLUMNS = 120
MOST_LINES_THAT_NAME_A_TARGET = 20
TARGET = re.compile(
    r"cuda|nvidia|nvrtc|ptx|cubin|sm_\d|hopper|vulkan|spir-?v|lavapipe|cpu|avx|(?<![a-z])sim(?![a-z])|simulat", re.I
)
SYSTEM = re.compile(
    r"#include <(unistd|dlfcn|fcntl|pthread|sched|spawn|signal|windows|io|shellapi|sys/\w+|linux/\w+)\.h>"
)
PUBLIC = re.compile(r"cubex/(ops|generate|element_type|runtime/(any_tensor|joint_axes)|kernels/\w+)\.hpp")


def main(root, backends):
    def files(*folders):
        found = (path for folder in folders for path in (root / folder).rglob("*") if path.is_file())
        return sorted(path for path in found if "__pycache__" not in path.parts)

    def lines(paths, pattern):
        return [
            f"{path.relative_to(root)}: {line.strip()}"
            for path in paths
            for line in path.read_text().splitlines()
            if re.search(pattern, line)
        ]

    everything = files("include", "gen", "backends", "ops", "bench", "test", "examples", "docs")
    folders = [path.parent for path in everything]
    verdict(
        "no folder has too many files", sorted({str(one) for one in folders if folders.count(one) > MOST_FILES}), []
    )

    code = files("gen", "backends", "ops")
    own = [root / parent / name for parent in ("gen/targets", "backends") for name in backends]
    naming = lines([path for path in code if not any(folder in path.parents for folder in own)], TARGET)
    verdict(
        "few lines outside a target's folders name one",
        naming if len(naming) > MOST_LINES_THAT_NAME_A_TARGET else [],
        [],
    )

    verdict(
        "only platform knows the operating system",
        lines([path for path in code if "platform" not in path.parts], SYSTEM),
        [],
    )

    # In these folders clang-format leaves line breaks as they are written.
    by_hand = [path.parent for path in everything if path.name == ".clang-format"]
    sources = [path for path in files(*by_hand) if path.suffix in (".cpp", ".hpp")]
    verdict("no line of C++ is too long", lines(sources, f"^.{{{MOST_COLUMNS + 1}}}"), [])

    private = [line for line in lines(files("ops"), r"detail|<cubex/") if "detail" in line or not PUBLIC.search(line)]
    verdict("the library uses only the public API", private, [])
    finish()


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2:])
