"""Checks that the manual's C++ comes from files that are compiled, and that its links lead somewhere.

usage: pages.py SOURCE_ROOT
"""

import pathlib
import re
import sys


def squeezed(text):
    return re.sub(r"\s+", "", re.sub(r"//.*", "", text))


def main(root):
    folders = ("examples", "test", "bench", "include")
    sources = [squeezed(path.read_text()) for folder in folders for path in (root / folder).rglob("*.?pp")]
    status = 0
    for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
        text = page.read_text()
        snippets = re.findall(r"```cpp\n(.*?)```", text, re.DOTALL)
        faults = [f"no source has:\n{one}" for one in snippets if not any(squeezed(one) in code for code in sources)]
        prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)
        links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
        faults += [f"there is no {link}" for link in links if not (page.parent / link).exists()]
        print(*faults, f"{'FAIL' if faults else 'PASS'}: {page.name} agrees with the sources", sep="\n")
        status |= bool(faults)
    return status


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
