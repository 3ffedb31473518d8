"""Runs a generator that was built for the host of a cross build, and then the program that it is for.

usage: check.py CROSS_FILES SOURCE_ROOT GENERATOR RUNTIME COMPILER...
"""

import pathlib
import re
import subprocess
import sys
import tempfile

from cases import finish, verdict


def main(cross_files, source, generator, runtime, *compiler):
    consumer = pathlib.Path(source, "test/consumer")

    def run(*command):
        return subprocess.run([f"{cross_files}/run", *command], text=True, capture_output=True, errors="replace")

    with tempfile.TemporaryDirectory(prefix="cubex-") as scratch:
        folder = pathlib.Path(scratch, "it's é & 核")
        folder.mkdir()
        outputs = [folder / f"kernels.cubex.{kind}" for kind in ("hpp", "cpp", "o")]
        done = run(generator, "--jobs=2", "--line-info", *outputs)
        verdict(
            "a generator runs on the host, in a folder with an awkward name", (done.returncode, done.stderr), (0, "")
        )
        verdict("it leaves no drafts", list(folder.rglob(".cubex-*")), [])

        refused = run(generator, "--cxx", folder / "absent", *outputs)
        verdict("it names a compiler that is missing", "cannot run the C++ compiler" in refused.stderr)

        # A generator refuses the option that asks a compiler for its version.
        echoed = run(generator, "--cxx", pathlib.Path(generator).resolve(), *outputs)
        verdict("it shows what a compiler that fails has said", 'there is no option "--version"' in echoed.stderr)

        app = folder / "app.exe"
        sources = [consumer / "main.cpp", *outputs[1:], runtime]
        includes = [f"-I{folder}", f"-I{source}/include"]
        subprocess.run([*compiler, "-std=c++20", *includes, *sources, "-o", app], check=True)
        expected = re.findall(r"// prints (.*)", sources[0].read_text())
        printed = [line.strip() for line in run(app).stdout.splitlines()]
        verdict("its kernels print the right values", printed[1:], expected)

        if "aarch64" in subprocess.check_output([*compiler, "-dumpmachine"], text=True):
            objdump = subprocess.check_output([*compiler, "-print-prog-name=objdump"], text=True).strip()
            code = subprocess.check_output([objdump, "--disassemble", outputs[2]], text=True)
            verdict("a kernel is vectorised with NEON", re.search(r"\bfmul\s+v\d+\.4s", code) is not None)
            refused = run(generator, "--targets=cpu,avx2", *outputs)
            verdict("a level of x86-64 is refused", "compiler is not for x86-64" in refused.stderr)
    finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
