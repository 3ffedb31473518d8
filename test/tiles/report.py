"""Checks what the generator reports of kernels of tiles, for Hopper.

usage: report.py LANGUAGE_GENERATOR PRODUCTS_GENERATOR
"""

import pathlib
import subprocess
import sys
import tempfile

from cases import finish, verdict


def report(generator, form):
    with tempfile.TemporaryDirectory() as folder:
        stem = pathlib.Path(folder) / "set.cubex"
        subprocess.run([generator, "--targets=sm_90a", f"{stem}.hpp", f"{stem}.cpp", f"{stem}.o"], check=True)
        text = pathlib.Path(f"{stem}.src/report.txt").read_text()
    return [line.strip() for line in text.split(f"\n{form}:\n")[1].split("\n\n")[0].splitlines()]


def main(language, products):
    verdict(
        "the report gives the order of cubes, the pipeline, and each tile's place and layout",
        report(products, "spread_0_sm_90a_n"),
        [
            "cube: 256 units, persistent",
            "pipeline: a producer warpgroup loads a tile of a by cp.async and a tile of b by TMA, into a ring of 4",
            "sums: Tile<f32, 64, 32> in registers, 16 a unit "
            + "(rows: 8 lanes x 2 own x 4 planes; columns: 2 own x 4 lanes x 4 own)",
            "a: Tile<f16, 64, 32> in shared memory, swizzled",
            "b: Tile<f16, 32, 32> in shared memory, swizzled",
        ],
    )
    verdict(
        "the report gives each conversion",
        [line for line in report(language, "swap_halves_0_sm_90a") if line.startswith("conversion: values")],
        ["conversion: values passes through shared memory, to rows: 4 lanes x 4 own; columns: 8 lanes"],
    )
    finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
