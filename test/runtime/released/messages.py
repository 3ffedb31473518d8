"""Of the first release's results, only those for a rewritten block of the library are left out, with a message.

usage: messages.py GENERATOR TUNING_FILE
"""

import subprocess
import sys
import tempfile

generator, results = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    outputs = [f"{folder}/tuned.cubex.{kind}" for kind in ("hpp", "cpp", "o")]
    done = subprocess.run([generator, "--targets=sim", "--tuning", results, *outputs], text=True, capture_output=True)
lines = done.stderr.splitlines()
assert done.returncode == 0 and lines, done.stderr
assert all(line.startswith("cubex: norm") and line.endswith("so its results are left out") for line in lines), lines
