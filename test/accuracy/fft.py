"""Compares the FFT's error with that of NumPy's in the same precision. Each is the root mean square, on noise.

usage: fft.py FFT_PIPE BACKEND...
"""

import os
import subprocess
import sys

import numpy as np
from cases import devices, finish, skip, verdict

KINDS = [np.fft.fft, np.fft.rfft, np.fft.irfft]
LENGTHS = [*range(3, 41), 60, 64, 97, 127, 128, 131, 243, 256, 262, 625, 1000, 1009, 1024, 2401, 4096, 17 * 512, 15625]
LENGTHS += [251, 257, 514, 263 * 3, 257 * 512, 131 * 256, 44100, 65536, 65537, 1 << 18]


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def worst_ratio(pipe, kind, real):
    ratios = {}
    for length in LENGTHS:
        rows = 1 + 8000 // length
        noise = np.random.default_rng(length).uniform(-1, 1, (2, rows, length // 2 + 1 if kind == 2 else length))
        x = noise[0].astype(real) if kind == 1 else noise[0].astype(real) + 1j * noise[1].astype(real)
        # Unless it also divides by the length, NumPy transforms f32 in f64.
        norm = "backward" if kind == 2 else "forward"
        theirs = KINDS[kind](x, length, norm=norm)
        exact = KINDS[kind](x.astype(np.longdouble if kind == 1 else np.clongdouble), length, norm=norm)
        pipe.stdin.write(np.array([kind, real().itemsize, rows, length], np.uint64).tobytes() + x.tobytes())
        pipe.stdin.flush()
        ours = np.frombuffer(pipe.stdout.read(theirs.nbytes), theirs.dtype).reshape(theirs.shape)
        ratios[length] = float(error(ours, exact) / error(theirs, exact))
    worst = max(ratios, key=ratios.get)
    print(f"{KINDS[kind].__name__} {real.__name__}: median {np.median([*ratios.values()]):.2f}", end="")
    print(f", worst {ratios[worst]:.2f} at {worst}; past 2: {[n for n in ratios if ratios[n] > 2]}")
    return ratios[worst]


def main(program, *backends):
    name = "the FFT's error is within twice NumPy's"
    if np.fft.fft(np.ones(2, np.float32)).dtype != np.complex64 or np.finfo(np.longdouble).eps > 1e-18:
        skip(name, "this NumPy transforms only in f64")
        backends = []
    for backend in devices(backends, name):
        settings = os.environ | {"CUBEX_DEVICE": backend}
        with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings) as pipe:
            ratios = [worst_ratio(pipe, kind, real) for real in (np.float32, np.float64) for kind in range(3)]
        verdict(f"{name} on {backend}", all(ratio <= 2 for ratio in ratios))
    finish()


main(*sys.argv[1:])
