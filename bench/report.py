"""Prints the results of cubex-bench as a table of ratios, and the mean and the worst case of each family of layers.

usage: report.py [--write] RESULTS.json...

--write also puts them in the tables of docs/performance.md and README.md, and draws bench/speed.svg. A row there is
rewritten if the results have a benchmark of its filter, so give it whole runs of a family.
"""

import dataclasses
import html
import json
import os
import pathlib
import re
import statistics
import sys
from typing import Any

# The rows of the chart: a label, and what the names of the family's benchmarks begin with.
FAMILIES = {
    "matrix products": "models/products/",
    "those of up to 64 rows": "models/products/few_rows/",
    "a product with a bias and GELU": "models/epilogue/",
    "attention": "models/attention/",
    "decoding alone": "models/attention/decode/",
    "convolution": "models/conv/",
    "bound by memory, and sorts": "models/memory/",
}
# In a mean, a ratio counts as at most this.
GREATEST = 1.25
COLOURS = {"cuda:0": "#2a78c5", "vulkan:0": "#e08a2e"}
NAMES = {"cuda:0": "CUDA", "vulkan:0": "Vulkan", "cpu:0": "CPU"}
ROOT = pathlib.Path(__file__).parents[1]


@dataclasses.dataclass
class Result:
    speed: str
    peer: str
    ratio: float


def read(runs: list[dict[str, Any]]) -> dict[tuple[str, str], Result]:
    results = {}
    for run in runs:
        if "ratio" not in run:
            continue
        name, _, device = run["run_name"].split("/iterations:")[0].rpartition("/")
        unit = next((key for key in run if key.endswith("/s")), None)
        results[name, device] = Result(f"{run[unit]:,.0f} {unit}" if unit else "", run.get("label", ""), run["ratio"])
    return results


def in_columns(rows: list[tuple[str, ...]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def table(results: dict[tuple[str, str], Result]) -> str:
    rows: list[tuple[str, ...]] = [("benchmark", "device", "cubex", "ratio", "to")]
    rows += [(*key, one.speed, f"{one.ratio:.3f}", one.peer or "its peer") for key, one in results.items()]
    return in_columns(rows)


def ratios(results: dict[tuple[str, str], Result], family: str, device: str) -> dict[str, float]:
    return {name: one.ratio for (name, own), one in results.items() if own == device and re.match(family, name)}


def mean(found: dict[str, float]) -> float:
    # A ratio is rounded to thousandths, and a geometric mean takes no zero.
    return statistics.geometric_mean(max(min(ratio, GREATEST), 0.0005) for ratio in found.values())


def summary(results: dict[tuple[str, str], Result]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for label, family in FAMILIES.items():
        for device in dict.fromkeys(own for _, own in results):
            if found := ratios(results, family, device):
                worst = min(found, key=found.__getitem__)
                rows.append((label, device, str(len(found)), f"{mean(found):.2f}", f"{found[worst]:.2f}", worst))
    return rows


def chart(results: dict[tuple[str, str], Result], card: str) -> str:
    left, top, scale, pitch, thickness = 190, 48, 340, 34, 12
    bottom = top + pitch * len(FAMILIES)

    def text(x: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'

    def bar(x: float, y: float, width: float, device: str) -> str:
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{thickness}" fill="{COLOURS[device]}"/>'

    parts = [
        text(12, 22, f"Layers of real models beside PyTorch's best, on an {card}: geometric mean and range"),
        text(left + scale, bottom + 14, "PyTorch", "middle"),
    ]
    for i, device in enumerate(COLOURS):
        parts += [bar(650 + 60 * i, 12, thickness, device), text(665 + 60 * i, 22, NAMES[device])]
    parts.append(f'<path d="M{left + scale} {top - 8}V{bottom}" stroke="#888" stroke-dasharray="3"/>')
    for row, (label, family) in enumerate(FAMILIES.items()):
        parts.append(text(left - 8, top + pitch * row + thickness + 4, label, "end"))
        for i, device in enumerate(COLOURS):
            y = top + pitch * row + i * (thickness + 1)
            found = ratios(results, family, device)
            if not found:
                parts.append(text(left + 5, y + 10, "not measured"))
                continue
            worst, best = min(found.values()), max(found.values())
            start, end = (left + min(ratio, GREATEST) * scale for ratio in (worst, best))
            parts.append(bar(left, y, mean(found) * scale, device))
            parts.append(f'<path d="M{start:.0f} {y + 2}v8m0-4H{end:.0f}m0-4v8" stroke="#222" fill="none"/>')
            parts.append(
                text(left + GREATEST * scale + 8, y + 10, f"{mean(found):.2f}, from {worst:.2f} to {best:.2f}")
            )
    # The margin is for a wide font.
    size = f'width="810" height="{bottom + 24}" viewBox="-30 0 810 {bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, '<rect x="-30" width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def short(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1 if ratio < 10 else 0}f}"


def measured(results: dict[tuple[str, str], Result], pattern: str) -> dict[str, str]:
    """The cells of a row, by their headings."""
    cells: dict[str, str] = {}
    for device, heading in NAMES.items():
        found = ratios(results, pattern, device)
        if not found:
            continue
        worst = min(found, key=found.__getitem__)
        if len(found) == 1:
            speed = results[worst, device].speed
            # A speed is rounded to a whole number.
            cells[heading] = short(found[worst]) + (f" at {speed}" if re.match(r"[\d,]{2,} (GB|.FLOP)", speed) else "")
        else:
            spread = f"{short(found[worst])} to {short(max(found.values()))}"
            cells[heading] = spread if found[worst] > GREATEST else f"{mean(found):.2f} ({spread})"
            shared = len(os.path.commonpath(list(found)))
            cells.setdefault("worst case", f"`{worst[shared + 1 :]}`")
        cells.setdefault("cases", str(len(found)))
    return cells


def write_tables(page: pathlib.Path, results: dict[tuple[str, str], Result], filters: dict[str, str]) -> None:
    """A row has a column `filter`, or the label of an earlier row that has."""
    lines = page.read_text().splitlines()
    headings: list[str] = []
    for number, line in enumerate(lines):
        cells = [cell.strip() for cell in line.split("|")[1:-1]] if line.startswith("|") else []
        if not cells or not headings:
            headings = cells
        elif not line.startswith("|-"):
            row = dict(zip(headings, cells, strict=False))
            if "filter" in row:
                filters[cells[0]] = row["filter"].strip("`")
            if cells[0] in filters and (found := measured(results, filters[cells[0]])):
                lines[number] = "|" + "".join(f" {found.get(heading, row[heading])} |" for heading in headings)
    page.write_text("\n".join(lines) + "\n")


def main(arguments: list[str]) -> None:
    files = [json.loads(pathlib.Path(name).read_text() or "{}") for name in arguments if name != "--write"]
    results = read([run for file in files for run in file.get("benchmarks", [])])
    if results:
        print(f"\n{table(results)}")
    if families := summary(results):
        print("\n" + in_columns([("family", "device", "layers", "mean", "worst", "which is"), *families]))
    if "--write" not in arguments:
        return
    filters: dict[str, str] = {}
    for page in ("docs/performance.md", "README.md"):
        write_tables(ROOT / page, results, filters)
    if all(ratios(results, family, "cuda:0") for family in FAMILIES.values()):
        (ROOT / "bench/speed.svg").write_text(chart(results, files[0]["context"]["cuda:0"]))


if __name__ == "__main__":
    main(sys.argv[1:])
