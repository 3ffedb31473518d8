"""Builds the wheel of examples/python with an installed cubex, and runs it where there is nothing but Python.

usage: wheel_test.py BUILD_ROOT
"""

import importlib.util
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import venv

from cases import finish, verdict

# With no NumPy there, it lends two lists of floats as DLPack has it.
PROGRAM = """
import ctypes as c, gated_kernels

class Floats:
    def __init__(self, *values):
        self.values, self.size = (c.c_float * len(values))(*values), c.c_int64(len(values))
        self.fields = (c.c_uint64 * 8)(c.addressof(self.values), 1, 0x1_20_02_00000001, c.addressof(self.size))
    def __dlpack_device__(self):
        return 1, 0
    def __dlpack__(self, stream):
        make = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
        return make(self.fields, b"dltensor", None)

gated_kernels.swiglu(Floats(0, 100), x := Floats(2, 3), x)
print(*x.values)
"""

if not all(map(importlib.util.find_spec, ["mesonpy", "pip"])):
    print("meson-python or pip is not installed")
    sys.exit(77)

with tempfile.TemporaryDirectory(prefix="cubex-") as name:
    scratch = pathlib.Path(name)
    subprocess.run(
        ["meson", "install", "-C", sys.argv[1], "--no-rebuild", "--quiet", "--destdir", scratch / "cubex"], check=True
    )
    paths = [str(next(scratch.rglob("cubex.pc")).parent), *filter(None, [os.environ.get("PKG_CONFIG_PATH")])]
    project = shutil.copytree(pathlib.Path(__file__).parents[2] / "examples/python", scratch / "project")
    pip = [sys.executable, "-m", "pip", "--quiet", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run(
        [*pip, "wheel", "--no-index", "--no-build-isolation", "-Csetup-args=-Doptimization=0", "-w", scratch, project],
        env=os.environ | {"PKG_CONFIG_PATH": os.pathsep.join(paths)},
        check=True,
    )
    shutil.rmtree(scratch / "cubex")

    venv.create(scratch / "clean")
    python = scratch / "clean/bin/python"
    subprocess.run([*pip, "--python", python, "install", "--no-index", *scratch.glob("*.whl")], check=True)
    verdict(
        "the wheel runs alone", subprocess.check_output([python, "-I", "-c", PROGRAM], env={}, text=True), "0.0 300.0\n"
    )
    [module] = (scratch / "clean").glob("lib/python3.??/*/gated_kernels*.so")
    verdict("it has its stubs", module.with_name("gated_kernels.pyi").exists())
    needed = re.findall(r"NEEDED.*\[(.*?)[.-]", subprocess.check_output(["readelf", "--dynamic", module], text=True))
    verdict(
        "it links nothing of a toolkit", set(needed) - {"ld", "libc", "libm", "libdl", "libpthread", "libzstd"}, set()
    )
finish()
