"""Builds the consumer with CMake's FetchContent, in a folder with a space in its name, and runs it on the CPU.

usage: fetch.py SOURCE_ROOT
"""

import pathlib
import shutil
import subprocess
import sys
import tempfile

from cases import finish, verdict
from check import CONSUMER, check, run

with tempfile.TemporaryDirectory(prefix="cubex-") as scratch:
    project = shutil.copytree(CONSUMER, pathlib.Path(scratch, "the consumer"), ignore=shutil.ignore_patterns("check"))
    lists = project / "CMakeLists.txt"
    fetch = f"""include(FetchContent)
        FetchContent_Declare(cubex SOURCE_DIR [[{sys.argv[1]}]])
        FetchContent_MakeAvailable(cubex)"""
    lists.write_text(lists.read_text().replace("find_package(cubex REQUIRED)", fetch))
    built = project / "its build"
    least = "-DCUBEX_OPTIONS=-Dcuda=disabled;-Dvulkan=disabled;-Dsim=disabled;-Dx86_levels=avx2;-Doptimization=0"
    configure = ["cmake", "-GNinja", "-B", built, "-S", project, least]

    refused = subprocess.run([*configure, "-DCUBEX_MESON="], capture_output=True, text=True)
    verdict(
        "without Meson it says how to get it",
        refused.returncode != 0 and "pip install meson" in " ".join(refused.stderr.split()),
    )
    run(*configure, "-UCUBEX_MESON")
    run("cmake", "--build", built, "--target", "app")
    check(built / "app", CONSUMER / "main.cpp", ["cpu"], None)
    made = (built / "app").stat().st_mtime_ns
    run(*configure)
    run("cmake", "--build", built)
    verdict("a second build makes nothing again", (built / "app").stat().st_mtime_ns, made)
finish()
