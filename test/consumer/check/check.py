"""Builds the consumer outside the checkout, as a user would, and runs it.

usage: check.py subproject|installed SOURCE_ROOT BUILD_ROOT [BACKEND...]
"""

import ctypes
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

CONSUMER = pathlib.Path(__file__).resolve().parents[1]
# A hook that runs the tests sets GIT_DIR and its kin, which would turn the commands below on the real repository.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}


def run(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, text=True, capture_output=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}{' '.join(map(str, command))} exited with status {done.returncode}")
    return done.stdout


def publish(source, repository):
    """Commits the working tree to a new repository, so that the test sees what is not committed yet."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=source).split("\0"):
        if (source / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run(*git, *step, cwd=repository)


def set_up_subproject(project, source):
    repository = project.with_name("cubex")
    publish(source, repository)
    (project / "subprojects").mkdir()
    (project / "subprojects/cubex.wrap").write_text(
        f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = HEAD\n\n[provide]\ndependency_names = cubex, cubex-gen\n"
    )
    run("meson", "setup", "--force-fallback-for=cubex", "build", cwd=project)


def set_up_installed(project, build):
    staged = project.with_name("staged")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", staged)
    search = [str(next(staged.rglob("cubex.pc")).parent), *filter(None, [os.environ.get("PKG_CONFIG_PATH")])]
    run("meson", "setup", "build", cwd=project, PKG_CONFIG_PATH=os.pathsep.join(search))


def has_cuda_driver():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def verdict(name, found, expected):
    if found != expected:
        print(f"found {found}, expected {expected}")
    print("PASS:" if found == expected else "FAIL:", name)
    return found == expected


def check(app, backends):
    libraries = re.findall(r"\bNEEDED\b.*\[(.*)\]", run("readelf", "--dynamic", app))
    vendors = [name for name in libraries if re.search("cuda|nvrtc|vulkan|spirv", name, re.IGNORECASE)]
    passed = verdict("links no CUDA, NVRTC or Vulkan library", vendors, [])

    expected = re.findall(r"// prints (.*)", (CONSUMER / "main.cpp").read_text())
    for backend in backends:
        name = f"prints the right values on {backend}"
        if backend == "cuda" and not has_cuda_driver():
            print(f"SKIP: {name} # there is no CUDA driver with a GPU")
            continue
        _device, *lines = run(app, CUBEX_DEVICE=backend, CUDA_DISABLE_PTX_JIT="1").splitlines()
        passed &= verdict(name, [line.strip() for line in lines], expected)
    return passed


def main(route, source, build, *backends):
    with tempfile.TemporaryDirectory(prefix="cubex-") as scratch:
        project = pathlib.Path(scratch, "consumer")
        shutil.copytree(CONSUMER, project, ignore=shutil.ignore_patterns("check"))
        if route == "subproject":
            set_up_subproject(project, pathlib.Path(source))
        else:
            set_up_installed(project, build)
        run("meson", "compile", "-C", project / "build")
        return 0 if check(project / "build/app", backends) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
