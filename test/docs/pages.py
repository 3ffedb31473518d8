"""Checks that the manual's C++ comes from files that are compiled, and that its links lead to a file and a heading.

usage: pages.py SOURCE_ROOT
"""

import itertools
import pathlib
import re
import sys


def squeezed(text):
    return re.sub(r"\s+", "", re.sub(r"//.*", "", text))


def anchors(page):
    """GitHub's names for the headings of a page."""
    found = set()
    for heading in re.findall(r"^#+ +(.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL), re.MULTILINE):
        words = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", heading).strip().lower()
        slug = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        repeats = (f"{slug}-{count}" if count else slug for count in itertools.count())
        found.add(next(one for one in repeats if one not in found))
    return found


def link_faults(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        if not target.exists():
            yield f"there is no {file}"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{target.name} has no heading #{anchor}"


def main(root):
    folders = ("examples", "test", "bench", "include")
    sources = [squeezed(path.read_text()) for folder in folders for path in (root / folder).rglob("*.?pp")]
    status = 0
    for page in [root / "README.md", root / "CHANGELOG.md", *sorted((root / "docs").glob("*.md"))]:
        snippets = re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)
        faults = [f"no source has:\n{one}" for one in snippets if not any(squeezed(one) in code for code in sources)]
        faults += link_faults(page)
        print(*faults, f"{'FAIL' if faults else 'PASS'}: {page.name} agrees with the sources", sep="\n")
        status |= bool(faults)
    return status


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
