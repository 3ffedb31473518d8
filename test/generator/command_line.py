"""Tests what a generator writes, keeps and refuses.

usage: command_line.py GENERATOR INCLUDE_FOLDER COMPILER...
"""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import traceback

GENERATOR, INCLUDE, *COMPILER = sys.argv[1:]
GENERATOR = os.path.abspath(GENERATOR)
KINDS = ("hpp", "cpp", "o")


class Skip(Exception):
    pass


def run(*arguments, kernels=""):
    return subprocess.run(
        [GENERATOR, *arguments], env=os.environ | {"KERNELS": kernels}, text=True, capture_output=True
    )


def generate(folder, *options, kernels="", name="set"):
    return run(*options, *(folder / f"{name}.cubex.{kind}" for kind in KINDS), kernels=kernels)


def succeed(folder, *options, **how):
    done = generate(folder, *options, **how)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_ino) for path in files}


def cache_of(folder):
    cache = snapshot(folder / "set.cubex.cache")
    if not cache:
        raise Skip("this build compiles for neither CUDA nor the CPU")
    return cache


def test_help_lists_the_options(folder):
    done = run("--help")
    assert done.returncode == 0
    assert all(
        option in done.stdout for option in ("--targets", "--cache", "--jobs", "--cxx", "--print-ir", "--tuning")
    )


def test_a_wrong_command_line_names_its_fault(folder):
    for done, words in [
        (run(), "three outputs"),
        (run("a.cubex.hpp", "b.cubex.cpp", "a.cubex.o"), "three outputs"),
        (run("--cache"), "--cache needs a value"),
        (generate(folder, "--fast"), 'no option "--fast"'),
        (generate(folder, "--jobs=0"), "positive number"),
        (generate(folder, "--targets", "metal"), '"metal"'),
        (generate(folder, "--targets", "compute_100f"), '"compute_100f"'),
        (generate(folder, "--targets="), "no target"),
        (generate(folder, name="my-set"), '"my-set" becomes a name'),
        (generate(folder, name="class"), '"class" becomes a name'),
        (generate(folder, "--cache", folder / "cache", "--cxx", folder / "absent"), "cannot run the C++ compiler"),
    ]:
        assert done.returncode == 1 and done.stderr.startswith("cubex: ") and words in done.stderr, done.stderr
    assert not list(folder.glob("*.cubex.*"))


def test_the_same_kernels_give_the_same_bytes_anywhere(folder):
    contents = []
    for place, jobs in (("one", "1"), ('another "é" \\ $folder', "4")):
        (folder / place).mkdir()
        succeed(folder / place, "--jobs", jobs)
        contents.append({name: data for name, (data, _) in snapshot(folder / place).items()})
    assert contents[0] == contents[1]
    assert any(name.endswith((".cu", ".spvasm", ".cpu.cpp")) for name in contents[0])


def test_only_what_changes_is_written(folder):
    succeed(folder)
    before = snapshot(folder)
    succeed(folder)
    assert snapshot(folder) == before
    succeed(folder, kernels="edited")
    changed = {name for name, file in snapshot(folder).items() if before.get(name) != file}
    assert "set.cubex.o" in changed and "set.cubex.hpp" not in changed
    assert not any("first" in name for name in changed)


def test_sources_of_a_removed_kernel_go(folder):
    succeed(folder)
    succeed(folder, kernels="fewer")
    assert {path.name.split(".")[0] for path in (folder / "set.cubex.src").iterdir()} == {"first_0", "report"}


def test_generated_code_has_the_names_and_on_request_the_lines_of_a_listing(folder):
    folder = folder / 'a "quoted" é \\ folder'
    folder.mkdir()
    listing = folder / "set.cubex.src/squares.listing"
    succeed(folder, "--line-info", kernels="listed")
    assert listing.read_text().splitlines() == [
        "kernel(values)",
        "    over(i, values.len())",
        "        var(total = 0)",
        "        for_(turn, range(values[i]))",
        "            total += squared(turn)",
        "                in squared(turn):",
        "                    turn * turn",
        "        values[i] = total",
        "",
    ]
    sources = list(listing.parent.glob("squares_0.*"))
    assert sources
    for source in sources:
        assert re.search(r"(#line|OpLine %\w+) 8 ", source.read_text()), source.name
        assert "squares.listing" in source.read_text(), source.name

    succeed(folder.parent, "--line-info", kernels="listed")
    plain = folder.parent / "set.cubex.src"
    assert str(plain / listing.name) in (plain / sources[0].name).read_text()

    succeed(folder, kernels="listed")
    assert not listing.exists()
    for source in sources:
        assert "total" in source.read_text() and "listing" not in source.read_text(), source.name


def test_a_failure_leaves_the_last_outputs(folder):
    succeed(folder)
    before = snapshot(folder)
    done = generate(folder, kernels="wrong")
    assert done.returncode == 1 and "in kernel second_0" in done.stderr
    assert generate(folder, "--cxx", "false", kernels="fewer").returncode == 1
    assert snapshot(folder) == before
    assert not list(folder.glob(".*"))


def test_an_edit_compiles_only_its_own_kernel(folder):
    succeed(folder)
    before = cache_of(folder)
    succeed(folder, kernels="edited")
    after = cache_of(folder)
    assert before.items() <= after.items() and len(after) == len(before) * 3 // 2


def test_a_damaged_cache_is_made_again(folder):
    succeed(folder)
    code = (folder / "set.cubex.o").read_bytes()
    for damage in (lambda data: data[:-100], lambda data: data[:-99] + b"x" * 50 + data[-49:], lambda data: b""):
        for name, (data, _) in cache_of(folder).items():
            (folder / "set.cubex.cache" / name).write_bytes(damage(data))
        succeed(folder)
        assert (folder / "set.cubex.o").read_bytes() == code


def test_ptx_is_embedded_only_on_request(folder):
    succeed(folder)
    if not list(folder.rglob("*.cu")):
        raise Skip("this build has no CUDA")
    assert b".visible .entry" not in (folder / "set.cubex.o").read_bytes()
    succeed(folder, "--targets=sm_75,compute_80")
    assert b".visible .entry first_0" in (folder / "set.cubex.o").read_bytes()


def test_a_gpu_that_one_launcher_lacks_is_a_warning_and_is_not_offered(folder):
    succeed(folder)
    if not list(folder.rglob("*.cu")):
        raise Skip("this build has no CUDA")
    done = generate(folder, "--targets=sm_75,sm_80", kernels="roomy")
    assert done.returncode == 0, done.stderr
    assert done.stderr.startswith("cubex: warning: the launcher roomy has nothing that runs on sm_75"), done.stderr
    bodies = (folder / "set.cubex.cpp").read_text()
    assert '"sm_80", 80' in bodies and '"sm_75", 75' not in bodies
    assert generate(folder, "--targets=sm_75", kernels="roomy").returncode == 1


def test_the_ir_is_printed_after_each_pass(folder):
    assert "after fold_constants\n" in succeed(folder, "--print-ir")


def test_awkward_text_and_an_empty_set_compile(folder):
    for kernels in ("awkward", "none"):
        succeed(folder, kernels=kernels)
        flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]
        subprocess.run([*COMPILER, *flags, folder / "set.cubex.cpp"], check=True)


def test_a_unity_file_depends_on_the_bodies_by_the_path_that_the_build_knows(folder):
    (folder / "sets").mkdir()
    succeed(folder / "sets")
    (folder / "unity.cpp").write_text(f"#include<{folder}/sets/set.cubex.cpp>\n")
    command = [*COMPILER, "-std=c++20", f"-I{os.path.abspath(INCLUDE)}", "-Isets", "-MM", "unity.cpp"]
    assert "sets/set.cubex.cpp" in subprocess.check_output(command, cwd=folder, text=True).split()


def test_the_report_lists_each_variant(folder):
    succeed(folder)
    table = (folder / "set.cubex.src/report.txt").read_text().split("\n\n")[0]
    heading, *rows = (line.split() for line in table.splitlines())
    if not rows:
        raise Skip("this build is only for the simulator")
    assert heading == ["variant", "target", "registers", "shared", "spilled", "stack", "code"]
    assert {row[0] for row in rows} == {"first_0", "second_0"}
    assert all(int(row[6]) > 0 for row in rows)
    assert all(int(row[2]) > 0 and row[3:6] == ["0"] * 3 for row in rows if row[1].startswith("sm_"))


def tuning_line(digest):
    fields = f"first|{digest}|cuda Some GPU|1024/16|580|first_0|"
    checksum = 0xCBF29CE484222325
    for byte in fields.encode():
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    return f"{fields}{checksum:016x}"


def test_tuning_results_are_embedded_while_their_kernels_stay(folder):
    # Stored results name these kernels so, and every later release must too.
    digest = "ae3f53e4b5fcb86e"
    results = folder / "my results.txt"
    results.write_bytes(f"\ufeffcubex tuning 1\r\n{tuning_line(digest)}\r\n".encode())
    succeed(folder, "--tuning", results)
    assert '"cuda Some GPU", "1024/16", "580", "first_0"' in (folder / "set.cubex.cpp").read_text()

    results.write_text(tuning_line("0" * 16))
    assert "first has changed since it was tuned" in generate(folder, "--tuning", results).stderr
    assert "Some GPU" not in (folder / "set.cubex.cpp").read_text()

    for contents, words in [
        (f"cubex tuning 1\n{tuning_line(digest)[:-1]}".encode(), "damaged at line 2"),
        (b"cubex tuning 2\n", "has version 2"),
        ("cubex tuning 1\n".encode("utf-16"), "UTF-16"),
    ]:
        results.write_bytes(contents)
        done = generate(folder, "--tuning", results)
        assert done.returncode == 1 and words in done.stderr, done.stderr
    assert "cannot be read" in generate(folder, "--tuning", folder / "absent").stderr


def main():
    status = 0
    for name, test in globals().items():
        if not name.startswith("test_"):
            continue
        title = name.removeprefix("test_").replace("_", " ")
        with tempfile.TemporaryDirectory(prefix="cubex-") as folder:
            try:
                test(pathlib.Path(folder))
                print("PASS:", title)
            except Skip as reason:
                print(f"SKIP: {title} # {reason}")
            except (AssertionError, subprocess.CalledProcessError):
                print(f"{traceback.format_exc()}FAIL:", title)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
