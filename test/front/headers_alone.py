"""Compiles each header by itself, included twice.

usage: headers_alone.py all|public COMPILER [FLAG...]
"""

import concurrent.futures
import os
import pathlib
import subprocess
import sys

INCLUDE = pathlib.Path(__file__).resolve().parents[2] / "include"
# Optional packages.
NEEDS = {"cubex/interop/dlpack.hpp": "dlpack/dlpack.h", "cubex/interop/vulkan.hpp": "vulkan/vulkan_core.h"}
NEEDS |= {f"cubex/python/{path.name}": "nanobind/nanobind.h" for path in INCLUDE.glob("cubex/python/*")}


def compile_alone(header):
    command = [*sys.argv[2:], "-fsyntax-only", "-x", "c++", "-"]
    source = f"#if __has_include(<{NEEDS.get(str(header), header)}>)\n" + f"#include <{header}>\n" * 2 + "#endif\n"
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def main():
    patterns = ["**/*.hpp"] if sys.argv[1] == "all" else ["cubex/*.hpp", "cubex/interop/*.hpp", "cubex/kernels/*.hpp"]
    headers = sorted(header.relative_to(INCLUDE) for pattern in patterns for header in INCLUDE.glob(pattern))
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = zip(headers, pool.map(compile_alone, headers), strict=True)
        failures = [f"{header}:\n{run.stderr[:2000]}" for header, run in runs if run.returncode != 0]
    print(*failures, f"{len(headers) - len(failures)} of {len(headers)} headers compile alone", sep="\n")
    return 1 if failures or not headers else 0


if __name__ == "__main__":
    sys.exit(main())
