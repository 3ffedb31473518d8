"""usage: poisson_test.py POISSON BACKEND..."""

import re
import sys
import tempfile

import numpy as np
from cases import devices, finish, verdict
from programs import output_of, read_png

SIZE = 18


def potential():
    """By a dense solver, in f64."""
    y, x = np.mgrid[:SIZE, :SIZE] / SIZE
    blobs = [(0.3, 0.35, 2), (0.7, 0.4, -1), (0.5, 0.75, -1)]
    charge = sum(amount * np.exp(-((x - a) ** 2 + (y - b) ** 2) / 0.004) for a, b, amount in blobs)
    one = np.eye(SIZE)
    ring = 2 * one - np.roll(one, 1, 0) - np.roll(one, -1, 0)
    return np.linalg.lstsq(np.kron(ring, one) + np.kron(one, ring), charge.ravel(), rcond=1e-9)[0].reshape(SIZE, SIZE)


def main(program, *backends):
    exact = potential()
    level = exact / np.abs(exact).max()
    green = 255 * (1 - np.abs(level)) * (1 - 0.5 * np.cos(8 * np.pi * level) ** 8)
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        for backend in devices(backends, "the potential"):
            said = output_of(backend, program, f"--size={SIZE}", "--output", file.name).decode()
            steps, gap, highest = map(float, re.search(r"(\d+) steps.*by (\S+) of.*, (\S+)\n", said, re.S).groups())
            verdict(f"the solver stops early on {backend}", 10 < steps < 64)
            verdict(f"both ways give the potential on {backend}", gap < 1e-3 and abs(highest / exact.max() - 1) < 1e-4)
            worst = np.abs(read_png(file.name)[..., 1] - np.hstack([green, green])).max()
            verdict(f"the picture shows it twice on {backend}", worst < 3)
    finish()


main(*sys.argv[1:])
