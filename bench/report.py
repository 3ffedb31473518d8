"""Prints the results of cubex-bench as a table of ratios, and draws those of the library as a chart.

usage: report.py RESULTS.json [CHART.svg]

The chart shows the worst and the best case of each family, and is drawn only if each has run on CUDA.
"""

import dataclasses
import html
import json
import pathlib
import re
import sys
from typing import Any

# The families that the chart shows: a label, and what the names of its benchmarks match.
FAMILIES = {
    "matmul, beside cuBLAS": r"products/matmul/(?!bias_gelu)",
    "attention, beside cuDNN": r"products/attention/",
    "convolution, beside cuDNN": r"products/conv2d/",
    "sum, scan and sort, beside CUB": r"ops/(sum|scan|sort)/",
    "softmax and norms, beside a copy": r"ops/(softmax|layernorm|rmsnorm)/\w+/(?!2048x)",
    "the same on long rows, beside torch.compile": r"ops/(softmax|layernorm|rmsnorm)/\w+/2048x",
    "transpose, beside a copy": r"ops/transpose/",
    "uniform random, beside PyTorch": r"ops/uniform/",
}
# A longer bar is cut off.
LONGEST = 1.6
COLOURS = {"cuda:0": "#2a78c5", "vulkan:0": "#e08a2e"}
NAMES = {"cuda:0": "CUDA", "vulkan:0": "Vulkan"}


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


def table(results: dict[tuple[str, str], Result]) -> str:
    rows = [("benchmark", "device", "cubex", "ratio", "to")]
    rows += [(*key, one.speed, f"{one.ratio:.3f}", one.peer or "its peer") for key, one in results.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def ratios(results: dict[tuple[str, str], Result], family: str, device: str) -> list[float]:
    return [one.ratio for (name, own), one in results.items() if own == device and re.match(family, name)]


def chart(results: dict[tuple[str, str], Result], card: str) -> str:
    left, top, scale, pitch, thickness = 290, 48, 250, 34, 12
    bottom = top + pitch * len(FAMILIES)

    def text(x: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'

    def bar(x: float, y: float, width: float, device: str, opacity: float = 1) -> str:
        paint = f'fill="{COLOURS[device]}" opacity="{opacity}"'
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{thickness}" {paint}/>'

    parts = [
        text(12, 22, f"Speed beside the peer, on an {card}: the worst case, and in a paler shade the best"),
        text(left + scale, bottom + 14, "the peer", "middle"),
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
            worst, best = min(found), max(found)
            end = min(best, LONGEST)
            parts += [bar(left, y, end * scale, device, 0.35), bar(left, y, min(worst, LONGEST) * scale, device)]
            words = f"{worst:.2f}" + (f" to {best:.2f}" if len(found) > 1 else "")
            parts.append(text(left + max(end, 1) * scale + 5, y + 10, words))
    # The margin is for a wide font.
    size = f'width="810" height="{bottom + 24}" viewBox="-30 0 810 {bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, '<rect x="-30" width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def main(arguments: list[str]) -> None:
    found = json.loads(pathlib.Path(arguments[0]).read_text() or "{}")
    results = read(found.get("benchmarks", []))
    if results:
        print(f"\n{table(results)}")
    if len(arguments) > 1 and all(ratios(results, family, "cuda:0") for family in FAMILIES.values()):
        pathlib.Path(arguments[1]).write_text(chart(results, found["context"]["cuda:0"]))
        print(f"\ndrew {arguments[1]}")


if __name__ == "__main__":
    main(sys.argv[1:])
