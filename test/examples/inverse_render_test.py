"""usage: inverse_render_test.py INVERSE_RENDER BACKEND..."""

import pathlib
import sys
import tempfile

import numpy as np
from cases import devices, finish, verdict
from programs import output_of, read_png

PROGRAM, *BACKENDS = sys.argv[1:]
SCRATCH = tempfile.TemporaryDirectory()
PICTURE = pathlib.Path(SCRATCH.name, "recovered.png")

for backend in devices(BACKENDS, "a scene is recovered"):
    for seed in [1] if backend == "sim" else [1, 2, 3]:
        size = 24 if backend == "sim" else 64
        printed = output_of(backend, PROGRAM, f"--size={size}", f"--seed={seed}", "--output", PICTURE).splitlines()
        true, found = np.array([[float(word) for word in line.split()[-2:]] for line in printed[1:-1]]).T
        given, first, last = np.hsplit(read_png(PICTURE), 3)
        verdict(f"scene {seed} is recovered on {backend}", np.abs(true - found).max() < 0.01)
        verdict(
            f"its picture is that of the last guess on {backend}",
            np.abs(given - last).max() <= 3 < np.abs(given - first).mean(),
        )
finish()
