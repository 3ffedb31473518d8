"""Compiles each mistake in this folder, and judges what the compiler says about it.

A case is an `#ifdef NAME` block. Its comments state what to expect:

    // says: TEXT     the first error has this text (or one of several, parted by `|`)
    // shows: TEXT    the output has this text too
    // errors: N      there may be this many errors, where one is the rule
    // bytes: N       the output has fewer bytes than this, where 10,000 is the rule
    // here           this line must be named, if the case has more than one
"""

import argparse
import concurrent.futures
import dataclasses
import os
import pathlib
import re
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
# Not counting the folders in the names of files, which depend on where cubex and the compiler lie.
MOST_BYTES = 10_000
# Of processor time, which the load of the machine hardly changes. The kernels past a limit would take hours.
MOST_SECONDS = 10
ERROR = re.compile(r"^\S+ (?:fatal )?error: (.*)$", re.MULTILINE)
FOLDERS = re.compile(r"/[^:\n]*/(?=[^/:\n]+:\d|[^/:\n]+: In )")
# How g++ and clang introduce the message of a static_assert.
ASSERTION = re.compile(r"^static assertion failed(?: due to requirement '.*?')?: ")


@dataclasses.dataclass
class Case:
    file: pathlib.Path
    name: str
    line: int
    says: str
    shows: list
    errors: int
    most_bytes: int


def limit(text, name, default):
    stated = re.search(rf"^// {name}: (\d+)", text, re.MULTILINE)
    return int(stated[1]) if stated else default


def cases_in(file):
    text = file.read_text()
    for block in re.finditer(r"^#ifdef (\w+)\n(.*?)^#endif", text, re.MULTILINE | re.DOTALL):
        lines = list(enumerate(block[2].splitlines(), text.count("\n", 0, block.start(2)) + 1))
        code = [(number, line) for number, line in lines if not line.startswith("//")]
        [(number, _)] = code if len(code) == 1 else [entry for entry in code if entry[1].endswith("// here")]
        [says] = re.findall(r"^// says: (.*)", block[2], re.MULTILINE)
        shows = re.findall(r"^// shows: (.*)", block[2], re.MULTILINE)
        errors, most_bytes = limit(block[2], "errors", 1), limit(block[2], "bytes", MOST_BYTES)
        yield Case(file, block[1], number, says, shows, errors, most_bytes)


def complaints(case, status, output, is_clang):
    errors = ERROR.findall(output)
    if "CPU time limit" in output or status < 0:
        yield f"the compiler crashed, or took more than {MOST_SECONDS} s"
        return
    if status == 0 or not errors:
        yield "it was not refused"
        return
    first = ASSERTION.sub("", errors[0])
    if not any(text in first for text in case.says.split("|")):
        yield f"the first error does not say {case.says!r}"
    elif case.says.startswith("cubex:") and not first.startswith("cubex:") and "nodiscard" not in first:
        yield "the first error does not begin with 'cubex:'"
    # clang gives up on a class whose assertion failed, and more errors follow from that.
    if len(errors) > case.errors and not is_clang:
        yield f"there are {len(errors)} errors"
    if f"{case.file.name}:{case.line}:" not in output:
        yield f"line {case.line} is not named"
    yield from (f"{text!r} is not shown" for text in case.shows if text not in output)
    if (size := len(FOLDERS.sub("", output).encode())) >= case.most_bytes:
        yield f"the output has {size} bytes"


def untested_messages(cases):
    """The messages of the language's static_asserts that no case expects."""
    include = HERE.parents[1] / "include/cubex"
    for header in sorted(include.glob("lang/**/*.hpp")):
        for assertion in re.findall(r"static_assert\(.*?\"\)", header.read_text(), re.DOTALL):
            message = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', assertion))
            if message.startswith("cubex:") and not any(message.startswith(case.says) for case in cases):
                yield message


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases to run")
    parser.add_argument("--show", action="store_true", help="print what the compiler says of every case")
    parser.add_argument("compiler", nargs=argparse.REMAINDER, help="the compiler and its flags")
    options = parser.parse_args()
    cases = [case for file in sorted(HERE.glob("*.cpp")) for case in cases_in(file)]
    is_clang = b"__clang__" in subprocess.check_output([*options.compiler, "-dM", "-E", "-x", "c++", os.devnull])

    with tempfile.TemporaryDirectory() as folder:
        # Both compilers look for a precompiled header beside the file that -include names.
        prelude = pathlib.Path(folder, "prelude.hpp")
        prelude.write_text(f'#include "{HERE / "prelude.hpp"}"\n')
        subprocess.run([*options.compiler, "-x", "c++-header", prelude, "-o", f"{prelude}.gch"], check=True)

        def compile_case(case):
            limited = ["sh", "-c", f'ulimit -S -c 0; ulimit -S -t {MOST_SECONDS}; exec "$@"', "sh"]
            command = [*limited, *options.compiler, "-fsyntax-only", "-include", prelude, f"-D{case.name}", case.file]
            environment = os.environ | {"LC_ALL": "C"}
            return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

        chosen = [case for case in cases if re.search(options.only, case.name, re.IGNORECASE)]
        failed = False
        with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for case, run in zip(chosen, pool.map(compile_case, chosen), strict=True):
                found = list(complaints(case, run.returncode, run.stderr, is_clang))
                failed = failed or bool(found)
                print(f"FAIL: {case.name}: {'; '.join(found)}" if found else f"PASS: {case.name}")
                if found or options.show:
                    print(run.stderr[: 2 * MOST_BYTES])

    untested = list(untested_messages(cases))
    print(f"FAIL: no case expects {untested}" if untested else "PASS: every message has a case")
    return 1 if failed or untested else 0


if __name__ == "__main__":
    sys.exit(main())
