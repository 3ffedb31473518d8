"""The pages of the reference, as Markdown."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from contents import EXAMPLES, TOPICS
from names import Name, with_members


def place(name: Name) -> tuple[int, int] | None:
    """The topic of a name, and the pattern of that topic which takes it."""
    for key in (name.full, name.header):
        for topic, (*_, patterns) in enumerate(TOPICS):
            for rank, pattern in enumerate(patterns.split()):
                if fnmatchcase(key, pattern):
                    return topic, rank
    return None


def example(root: Path, full_name: str) -> str | None:
    """A whole declaration with the comment above it, or None if its file no longer shows that name there."""
    file, mark = EXAMPLES[full_name]
    path = root / file
    declaration = rf"^((//|template).*\n)*(?=\S).*{re.escape(mark)}.*\n(\n*[ }}].*\n)*"
    found = re.search(declaration, path.read_text(), re.M) if path.exists() else None
    return found[0] if found and full_name.rpartition("::")[2].lower() in found[0].lower() else None


def wrapped(signature: str) -> str:
    """Breaks long lines after commas."""
    lines = (re.sub(r"(?<!,) ", "\0", line) for line in signature.splitlines())
    broken = (textwrap.fill(line, 92, subsequent_indent="    ", break_long_words=False) for line in lines)
    return "\n".join(broken).replace("\0", " ")


def title(name: Name) -> str:
    """The name as it is written after the usual using-directives."""
    return re.sub(r"^cubex::((lang|tiles|linear|autodiff|kernels)::)?", "", name.full)


class Reference:
    def __init__(self, root: Path, names: list[Name]) -> None:
        self.root = root
        self.names = names
        self.labels = {id(one): f"api-{number}" for number, one in enumerate(with_members(names))}
        # A word of plain English in a comment is more likely a parameter than the public name that it matches.
        counts = Counter(title(one) for one in names)
        self.links = {title(one): one for one in names if counts[title(one)] == 1 and re.search("[A-Z_]", one.name)}

    def link(self, name: Name, words: str) -> str:
        return f"[`{words}`](#{self.labels[id(name)]})"

    def prose(self, comment: str, owner: Name) -> str:
        def linked(span: re.Match[str]) -> str:
            target = self.links.get(span[1], owner)
            return span[0] if target is owner else self.link(target, span[1])

        return re.sub(r"`([^`]*)`", linked, comment)

    def row(self, member: Name, owner: Name) -> str:
        form = member.forms[0]
        declared = form.signatures[0].rstrip(";") if form.signatures else member.name
        cells = (f"`{declared}`", self.prose(form.comment, owner))
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    def entry(self, name: Name, depth: int) -> Iterator[str]:
        yield f"({self.labels[id(name)]})=\n{'#' * depth} `{title(name)}`"
        for form in name.forms:
            if form.signatures:
                yield "```cpp\n" + "\n".join(map(wrapped, form.signatures)) + "\n```"
            yield self.prose(form.comment, name)
        if depth == 2:
            yield f"{{.where}}\nIn `{name.scope}`, declared in [{name.header}](../include/cubex/{name.header})."
        if name.full in EXAMPLES:
            file, code = EXAMPLES[name.full][0], example(self.root, name.full)
            if code is None:
                raise SystemExit(f"{file} no longer shows {name.full}: mend docs/site/contents.py")
            yield f"Example, from [{file}](../{file}):\n\n```cpp\n{code}```"

        # Enumerators and data members are a row each.
        rows = [one for one in name.members if one.kind in ("enumvalue", "variable", "typedef")]
        if rows:
            yield "\n".join(["| member | meaning |", "|---|---|", *(self.row(one, name) for one in rows)])
        for one in name.members:
            if one not in rows:
                yield from self.entry(one, depth + 1)

    def pages(self) -> Iterator[tuple[str, str]]:
        placed = sorted(((where, one) for one in self.names if (where := place(one))), key=lambda pair: pair[0])
        summary = [Path(__file__).with_name("reference.md").read_text()]
        for topic, (file, heading, manual, _) in enumerate(TOPICS):
            names = [one for where, one in placed if where[0] == topic]
            entries = (part for one in names for part in self.entry(one, 2))
            yield (
                file,
                "\n\n".join([f"# API: {heading}", f"The manual explains these in [](../docs/{manual}.md).", *entries]),
            )
            listed = {title(one).removeprefix("ops::"): one for one in reversed(names)}
            links = (self.link(listed[words], words) for words in sorted(listed, key=str.lower))
            summary.append(f"**[{heading}]({file}.md)**\n\n{{.names}}\n" + " ".join(links))
        yield "index", "\n\n".join(summary)
