"""Running an example, and reading its picture."""

import os
import pathlib
import struct
import subprocess
import zlib

import numpy as np


def run(backend, *command, timeout=300, typed=b""):
    environment = os.environ | {"CUBEX_DEVICE": backend}
    done = subprocess.run(command, env=environment, capture_output=True, timeout=timeout, input=typed)
    return done.returncode, done.stdout, done.stderr.decode(errors="replace")


def output_of(backend, *command):
    status, output, errors = run(backend, *command)
    assert status == 0, f"{command} on {backend} gave status {status}: {errors}"
    return output


def read_png(path):
    """Of 8-bit RGBA, as an array of rows."""
    data, at, chunks = pathlib.Path(path).read_bytes(), 8, {}
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        chunks[kind] = chunks.get(kind, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    lines = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, -1).tolist()
    rows = [[0] * (4 * width + 4)]
    for method, *line in lines:
        above, row = rows[-1], [0] * 4
        for i, byte in enumerate(line):
            left, up, corner = row[i], above[i + 4], above[i]
            nearest = min((left, up, corner), key=lambda one, aim=left + up - corner: abs(aim - one))
            row.append((byte + (0, left, up, (left + up) // 2, nearest)[method]) % 256)
        rows.append(row)
    return np.array(rows)[1:, 4:].reshape(height, width, 4)
