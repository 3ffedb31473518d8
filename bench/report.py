"""Prints the results of cubex-bench as a table of ratios, and draws those of the library as a chart.

usage: report.py RESULTS.json [CHART.svg]

The chart is drawn only if each of its benchmarks has run on CUDA.
"""

import dataclasses
import html
import json
import pathlib
import sys
from typing import Any

# The benchmarks that the chart shows, and their labels.
BARS = {
    "products/matmul/bf16/4096x4096x4096": "bf16 matmul",
    "products/attention/causal/128": "causal attention",
    "products/conv2d/14x14x256": "convolution",
    "ops/sum/f32/268435456": "sum",
    "ops/scan/f32/268435456": "inclusive scan",
    "ops/sort/u32/134217728": "radix sort",
    "ops/transpose/f32/16384x16384": "transpose",
    "ops/softmax/bf16/16384x4096": "softmax, rows of 4,096",
    "ops/layernorm/bf16/16384x4096": "layernorm, rows of 4,096",
    "ops/softmax/bf16/2048x131072": "softmax, rows of 131,072",
    "ops/uniform/f32/268435456": "uniform random",
}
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


def chart(results: dict[tuple[str, str], Result], card: str) -> str:
    left, top, scale, pitch, thickness = 290, 48, 280, 34, 12
    bottom = top + pitch * len(BARS)

    def text(x: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(words)}</text>'

    def bar(x: float, y: float, width: float, device: str) -> str:
        return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{thickness}" fill="{COLOURS[device]}"/>'

    parts = [
        text(12, 22, f"Speed beside the peer, on an {card}"),
        text(left + scale, bottom + 14, "the peer", "middle"),
    ]
    for i, device in enumerate(COLOURS):
        parts += [bar(620 + 70 * i, 12, thickness, device), text(637 + 70 * i, 22, NAMES[device])]
    parts.append(f'<path d="M{left + scale} {top - 8}V{bottom}" stroke="#888" stroke-dasharray="3"/>')
    for row, (name, label) in enumerate(BARS.items()):
        y = top + pitch * row
        cuda = results[name, "cuda:0"]
        parts.append(text(left - 8, y + thickness + 4, f"{label}, beside {cuda.peer}", "end"))
        for i, device in enumerate(COLOURS):
            one = results.get((name, device))
            if one is None:
                continue
            ratio = one.ratio * cuda.ratio if one.peer == "cubex on CUDA" else one.ratio
            parts.append(bar(left, y + i * (thickness + 1), ratio * scale, device))
            parts.append(text(left + max(ratio, 1) * scale + 5, y + i * (thickness + 1) + 10, f"{ratio:.2f}"))
    # The margin is for a wide font.
    size = f'width="810" height="{bottom + 24}" viewBox="-30 0 810 {bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, '<rect x="-30" width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def main(arguments: list[str]) -> None:
    found = json.loads(pathlib.Path(arguments[0]).read_text() or "{}")
    results = read(found.get("benchmarks", []))
    if results:
        print(f"\n{table(results)}")
    if len(arguments) > 1 and all((name, "cuda:0") in results for name in BARS):
        pathlib.Path(arguments[1]).write_text(chart(results, found["context"]["cuda:0"]))
        print(f"\ndrew {arguments[1]}")


if __name__ == "__main__":
    main(sys.argv[1:])
