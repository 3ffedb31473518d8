"""usage: path_tracer_test.py PATH_TRACER BACKEND..."""

import sys
import tempfile

import numpy as np
from cases import devices, finish, verdict
from programs import output_of, read_png

WIDTH, HEIGHT = 48, 27


def sky_at(x, y):
    direction = np.array([(x + 0.5 - WIDTH / 2) / HEIGHT, 0.45 - (y + 0.5) / HEIGHT, 1.3])
    up = direction[1] / np.linalg.norm(direction)
    return 255 * ((1 - up) * np.array([0.55, 0.5, 0.45]) + up * np.array([0.1, 0.2, 0.5])) ** (1 / 2.2)


def main(program, *backends):
    pictures = []
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        for backend in devices(backends, "the spheres"):
            output_of(backend, program, f"--width={WIDTH}", f"--height={HEIGHT}", "--samples=8", "--output", file.name)
            picture = read_png(file.name)[..., :3]
            pictures.append(picture)
            worst = max(np.abs(picture[0, x] - sky_at(x, 0)).max() for x in range(WIDTH))
            verdict(f"the top row is the sky on {backend}", worst < 2.5)
            red, green, blue = picture[11:15, 10:14].mean(axis=(0, 1))
            verdict(f"the left sphere is red on {backend}", red > 1.5 * max(green, blue))
    # A rounding may send a path elsewhere.
    unlike = max((np.abs(picture - pictures[0]) > 1).mean() for picture in pictures)
    verdict("every device draws the same picture", unlike < 0.02)
    finish()


main(*sys.argv[1:])
