"""Builds the consumer as a user would, in a folder with a space in its name, and runs it.

usage: check.py subproject|pkg-config|cmake SOURCE_ROOT BUILD_ROOT [ops] [BACKEND...] [--cross-files FOLDER]

The subproject is the archive of `meson dist`. Its folder is kept, so that a later run builds only what has changed.
A cross build has no wrapper: the folder has meson.ini and toolchain.cmake for building, and `run` for afterwards.
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile

from cases import devices, finish, verdict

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


def mirror(source, destination):
    """Copies a folder, but leaves alone the files that are the same."""
    for file in filter(pathlib.Path.is_file, source.rglob("*")):
        copy = destination / file.relative_to(source)
        if not copy.exists() or copy.read_bytes() != file.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    for copy in filter(pathlib.Path.is_file, list(destination.rglob("*"))):
        if not (source / copy.relative_to(destination)).exists():
            copy.unlink()


def add_archive(project, source, scratch):
    repository = scratch / "cubex"
    publish(source, repository)
    off = [f"-D{name}=disabled" for name in ("cuda", "vulkan", "tests", "benchmarks", "examples")]
    run("meson", "setup", *off, "build", cwd=repository)
    run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=repository)
    [archive] = repository.glob("build/meson-dist/*.tar.gz")
    (project / "subprojects/cubex").mkdir(parents=True)
    (project / "subprojects/cubex.wrap").write_text(
        "[wrap-file]\n[provide]\ndependency_names = cubex, cubex-gen, cubex-evaluate, cubex-ops\n"
    )
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=project / "subprojects/cubex")


def build_consumer(route, source, build, scratch, with_ops, cross):
    project = scratch / "the consumer"
    shutil.copytree(CONSUMER, project, ignore=shutil.ignore_patterns("check"))
    for name, line in [("meson.build", "subdir('sets')"), ("CMakeLists.txt", "add_subdirectory(sets)")]:
        (project / name).write_text(f"{(project / name).read_text()}{line}\n")
    built = scratch / "its build"
    for_meson = ["--cross-file", cross / "meson.ini"] if cross else []

    if route == "subproject":
        add_archive(project, source, scratch)
        kept = build / "test/consumer/check/the consumer"
        built = kept.with_name(built.name)
        mirror(project, kept)
        careless = ["-Dcpp_args=-ffast-math", "-Dcpp_link_args=-ffast-math"]
        options = ["--force-fallback-for=cubex", "-Doptimization=0", "-Dcubex:ops_types=bf16"]
        if cross:
            careless = ["-Dbuild.cpp_args=-ffast-math", "-Dcubex:architectures=sm_80"]
        run("meson", "setup", *for_meson, *options, *careless, built, kept)
    else:
        staged = scratch / "installed here"
        run("meson", "install", "-C", build, "--no-rebuild", "--destdir", staged)
        package = next(staged.rglob("cubex.pc")).parent
        if route == "cmake":
            for_cmake = ["--toolchain", cross / "toolchain.cmake"] if cross else []
            run("cmake", "-GNinja", *for_cmake, f"-Dcubex_DIR={package.parent}/cmake/cubex", "-B", built, "-S", project)
        elif cross:
            paths = [
                f"-Dpkg_config_path={package}",
                f"-Dbuild.pkg_config_path={package.parent}/cubex-native/lib/pkgconfig",
            ]
            run("meson", "setup", *for_meson, *paths, built, project)
        else:
            search = os.pathsep.join([str(package), *filter(None, [os.environ.get("PKG_CONFIG_PATH")])])
            run("meson", "setup", built, project, PKG_CONFIG_PATH=search)

    programs = {"app": "main.cpp", "sets/main": "sets/main.cpp", "sets/formula": "sets/formula.cpp"}
    if with_ops:
        programs["sets/prebuilt"] = "sets/prebuilt.cpp"
    if route == "subproject":
        programs["sets/one_family"] = "sets/one_family.cpp"
    if cross and "'windows'" in (cross / "meson.ini").read_text():
        programs = {f"{program}.exe": file for program, file in programs.items()}
    run("ninja", "-C", built, *programs)
    return {built / program: CONSUMER / file for program, file in programs.items()}


def check(app, file, backends, cross):
    name = file.relative_to(CONSUMER)
    if app.suffix == ".exe":
        libraries = re.findall(r"DLL Name: (.*)", run("objdump", "--private-headers", app))
    else:
        libraries = re.findall(r"\bNEEDED\b.*\[(.*)\]", run("readelf", "--dynamic", app))
    vendors = [library for library in libraries if re.search("cuda|nvrtc|vulkan|spirv", library, re.IGNORECASE)]
    verdict(f"{name} links no CUDA, NVRTC or Vulkan library", vendors, [])

    expected = re.findall(r"// prints (.*)", file.read_text())
    for backend in devices(backends, f"{name} prints the right values"):
        wrapper = [cross / "run"] if cross else []
        _device, *lines = run(*wrapper, app, CUBEX_DEVICE=backend, CUDA_DISABLE_PTX_JIT="1").splitlines()
        verdict(f"{name} prints the right values on {backend}", [line.strip() for line in lines], expected)


def main(route, source, build, *words):
    source, build = pathlib.Path(source), pathlib.Path(build)
    cross = None
    if "--cross-files" in words:
        cross, words = pathlib.Path(words[-1]), words[:-2]
    if route == "subproject" and not (source / ".git").exists():
        print("meson dist needs a git checkout")
        sys.exit(77)
    with tempfile.TemporaryDirectory(prefix="cubex-") as scratch:
        programs = build_consumer(route, source, build, pathlib.Path(scratch), "ops" in words, cross)
        for app, file in programs.items():
            check(app, file, [word for word in words if word != "ops"], cross)
        if app.suffix != ".exe":
            library = next(iter(programs)).parent / "sets/liblibrary.so"
            verdict("a shared library of kernels stays loaded", "NODELETE" in run("readelf", "--dynamic", library))
    finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
