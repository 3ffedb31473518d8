"""usage: heat_test.py HEAT BACKEND..."""

import re
import sys
import tempfile

import numpy as np
from cases import devices, finish, verdict
from programs import output_of, read_png, run

SIZE, STEPS = 66, 230


def expected_picture(is_ring):
    """The same plate in f64, given where its rings are."""
    heat = np.zeros((SIZE, SIZE))
    for _ in range(STEPS):
        down = np.diff(heat, axis=0) * (~is_ring[1:] & ~is_ring[:-1])
        across = np.diff(heat, axis=1) * (~is_ring[:, 1:] & ~is_ring[:, :-1])
        heat += 0.24 * (np.diff(down, axis=0, prepend=0, append=0) + np.diff(across, axis=1, prepend=0, append=0))
        heat[SIZE // 2 - 1 : SIZE // 2 + 1, SIZE // 2 - 1 : SIZE // 2 + 1] += 0.25
    warmth = 3 + 0.6 * np.log10(np.maximum(heat / 3, 1e-9))
    return 255 * np.clip(warmth[..., None] - np.arange(3), 0, 1)


def main(program, *backends):
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        sums = set()
        for backend in devices(backends, "the plate"):
            said = output_of(backend, program, f"--size={SIZE}", "--steps", str(STEPS), "--output", file.name).decode()
            held, checksum = re.fullmatch(
                rf"the plate holds (\S+) of the {STEPS} put in; its checksum is (\w+)\n", said
            ).groups()
            sums.add(checksum)
            verdict(f"the plate keeps its heat on {backend}", abs(float(held) - STEPS) < 0.01)
            picture = read_png(file.name)[..., :3]
            is_ring = (picture == [0x50, 0x58, 0x60]).all(axis=2)
            worst = np.abs(picture - expected_picture(is_ring))[~is_ring].max()
            verdict(
                f"the picture is that of the plate in f64 on {backend}", 0.05 < is_ring.mean() < 0.2 and worst < 1.1
            )
        verdict("every device gives the same bits", len(sums), 1)

    for words, message in [
        (["--size", "3"], '--size takes a whole number from 16 to 16384, and was given "3"'),
        (["--steps", "1.5"], "--steps takes a whole number"),
        (["--steps"], "--steps needs a value"),
        (["--colour=red"], "there is no option --colour=red"),
        (["--steps=1", "--size=16", f"--output={file.name}/a.png"], f"cannot write {file.name}/a.png"),
    ]:
        status, _, errors = run(backends[-1], program, *words)
        verdict(f"{words[0]} is refused: {message.split(file.name)[0]}", (status, message in errors), (1, True))
    finish()


main(*sys.argv[1:])
