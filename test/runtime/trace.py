"""Checks the trace of a program, on each of some devices.

usage: trace.py PROGRAM DEVICE...
"""

import json
import os
import subprocess
import sys
import tempfile

PROGRAM, *DEVICES = sys.argv[1:]


def run(device, path):
    settings = {"CUBEX_DEVICE": device, "CUBEX_TRACE": path}
    return subprocess.run([PROGRAM], env=os.environ | settings, text=True, capture_output=True, check=False)


def check(device):
    with tempfile.NamedTemporaryFile() as file:
        done = run(device, file.name)
        assert done.returncode == 0, done.stderr
        events = json.load(file)
    names = [event["args"]["name"] for event in events if event["ph"] == "M"]
    assert names[0].startswith(device) and {"stream 0", "stream 1"} <= set(names), names
    spans = {event["name"]: event for event in events if event["ph"] == "X"}
    fill, add, copy, replay = (spans[name] for name in ("fill", "add_0", "copy", "replay"))
    assert fill["tid"] == add["tid"] != copy["tid"] == replay["tid"]
    assert copy["args"]["bytes"] == 4000
    assert 0 <= add["dur"] <= copy["ts"] - add["ts"] + 1
    assert 'cannot write CUBEX_TRACE "/"' in run(device, "/").stderr


for each in DEVICES:
    check(each)
    print(f"PASS: a trace on {each}")
