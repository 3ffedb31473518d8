"""Builds the manual and the reference as one site, with search.

usage: build.py OUTPUT_FOLDER
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from contents import SECTIONS, TOPICS
from names import read
from sphinx.cmd.build import build_main
from topics import Reference

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LEXERS = {".cpp": "cpp", ".hpp": "cpp", ".cu": "cuda", ".py": "python", ".build": "meson", ".sh": "bash"}
CODE_OR_LINK = re.compile(r"(?ms:^```.*?^```)|`[^`\n]*`|(?<=\]\()(?!\w+:)([^)#\s]+)(#[^)]*)?(?=\))")


class Pages:
    """Sphinx's sources. They lie as they do in the repository, so that relative links hold."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.shown: set[Path] = set()

    def add(self, path: Path, text: str) -> None:
        def followed(link: re.Match[str]) -> str:
            if not link[1]:
                return link[0]
            target = Path(os.path.normpath(path.parent / link[1]))
            if target == Path("README.md"):
                target = Path("index.md")
            elif target.suffix != ".md" and (ROOT / target).exists():
                return os.path.relpath(self.show(target), path.parent)
            return os.path.relpath(target, path.parent) + (link[2] or "")

        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(CODE_OR_LINK.sub(followed, text))

    def show(self, path: Path) -> Path:
        """Copies a figure. A source file or a folder gets a page, which search and navigation leave out."""
        source = ROOT / path
        if path.suffix in (".svg", ".png"):
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, self.folder / path)
            return path
        page = path.with_name(path.name + ".md")
        if page not in self.shown:
            self.shown.add(page)
            if source.is_dir():
                files = sorted(one.name for one in source.iterdir() if not one.name.startswith((".", "__")))
                body = "\n".join(f"- [`{name}`]({path.name}/{name})" for name in files)
            else:
                body = f"```{LEXERS.get(path.suffix, '')}\n{source.read_text()}\n```"
            self.add(page, f"---\norphan: true\nnosearch: true\n---\n# {path}\n\n{body}\n")
        return page


def navigation(manual: list[str]) -> str:
    sections = {
        caption: [f"docs/{one}" for one in pages.split() if one in manual] for caption, pages in SECTIONS.items()
    }
    named = " ".join(SECTIONS.values()).split()
    sections[list(SECTIONS)[-1]] += [*(f"docs/{one}" for one in manual if one not in named), "CHANGELOG"]
    sections["Reference"] = ["reference/index", *(f"{title} <reference/{file}>" for file, title, *_ in TOPICS)]
    return "".join(
        f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n" + "\n".join(pages) + "\n```\n"
        for caption, pages in sections.items()
    )


def main(output: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        pages = Pages(Path(folder, "pages"))
        manual = sorted((ROOT / "docs").glob("*.md"))
        pages.add(Path("index.md"), (ROOT / "README.md").read_text() + navigation([one.stem for one in manual]))
        for one in (*manual, ROOT / "CHANGELOG.md"):
            pages.add(one.relative_to(ROOT), one.read_text())
        for file, text in Reference(ROOT, read(ROOT)).pages():
            pages.add(Path("reference", f"{file}.md"), text)

        site = Path(folder, "site")
        options = ["--quiet", "--fail-on-warning", "--conf-dir", str(HERE), "--doctree-dir", f"{folder}/trees"]
        status = build_main([*options, str(pages.folder), str(site)])
        # Sphinx lets a result lack the words of two letters in a query, so that "KV cache" would find every cache.
        script = site / "_static" / "searchtools.js"
        script.write_text(script.read_text().replace("(term) => term.length > 2", "() => true"))
        # Only an earlier site is cleared away.
        if (output / "searchindex.js").exists():
            shutil.rmtree(output)
        shutil.copytree(site, output, dirs_exist_ok=True)
    print(output / "index.html")
    return status


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
