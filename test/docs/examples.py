"""Runs each example, and compares its output with the `// prints` comments of its main.cpp, where ... is any text.

usage: examples.py EXAMPLES_FOLDER PROGRAM...
"""

import pathlib
import re
import subprocess
import sys


def check(folder, program):
    expected = re.findall(r"// prints (.*)", (folder / program.name / "main.cpp").read_text())
    done = subprocess.run([program], text=True, capture_output=True)
    found = [line.strip() for line in done.stdout.splitlines()]
    pattern = "\n".join(re.escape(line).replace(re.escape("..."), ".*") for line in expected)
    passed = done.returncode == 0 and expected and re.fullmatch(pattern, "\n".join(found))
    if not passed:
        print(f"expected {expected}, found {found} and status {done.returncode}\n{done.stderr}")
    print("PASS:" if passed else "FAIL:", f"the example {program.name} prints what it says")
    return bool(passed)


if __name__ == "__main__":
    results = [check(pathlib.Path(sys.argv[1]), pathlib.Path(program).absolute()) for program in sys.argv[2:]]
    sys.exit(not all(results))
