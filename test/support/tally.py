"""Sums up Meson's JSON test log by test case, and shows what failed and what was skipped.

A test reports its cases as lines `PASS: name`, `FAIL: name` and `SKIP: name # reason`. One that prints none is a single
case, judged by its exit status: 77 is a skip, whose reason is its last line.
"""

import collections
import json
import pathlib
import re
import signal
import sys

VERDICT = re.compile(r"^(PASS|FAIL|SKIP): (.*)\n?", re.MULTILINE)
SHOWN_LINES = 150


def ending(run):
    """How a run went wrong, if the verdicts that it printed cannot tell."""
    if run["result"] in ("TIMEOUT", "INTERRUPT"):
        return f"was stopped after {run['duration']:.0f} s, and any later cases did not run"
    if run["returncode"] < 0:
        number = -run["returncode"]
        return f"died of signal {number} ({signal.strsignal(number)}), and any later cases did not run"
    return None


def cases(run):
    output = run.get("stdout", "")
    found = VERDICT.findall(output)
    if run["result"] == "OK":
        return found or [("PASS", run["name"])]
    if run["result"] == "SKIP":
        return found or [("SKIP", "# " + (output.strip().splitlines() or ["no reason given"])[-1])]
    if problem := ending(run):
        return found + [("FAIL", problem)]
    if all(verdict != "FAIL" for verdict, _ in found):
        return found + [("FAIL", f"exited with status {run['returncode']}")]
    return found


def main(log):
    runs = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    counts = collections.Counter()
    skips = collections.Counter()
    failures = []
    for run in runs:
        found = cases(run)
        for verdict, text in found:
            counts[verdict] += 1
            if verdict == "SKIP":
                skips[run["name"], text.partition("# ")[2]] += 1
            if verdict == "FAIL":
                failures.append(f"{run['name']}: {text}")
        if any(verdict == "FAIL" for verdict, _ in found):
            output = VERDICT.sub("", run.get("stdout", "")) + run.get("stderr", "")
            print(f"\n---- {run['name']}", *output.splitlines()[-SHOWN_LINES:], sep="\n")
    if not runs:
        counts["FAIL"] = 1
        failures.append("no test ran: the build failed, no test has that name, or Catch2 3 is missing")

    for (name, reason), count in sorted(skips.items()):
        print(f"skipped {count} in {name}: {reason}")
    for failure in failures:
        print("failed:", failure)
    print(f"{counts['PASS']} passed, {counts['FAIL']} failed, {counts['SKIP']} skipped")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
