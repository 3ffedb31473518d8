"""Measures what a kernel costs the C++ compiler, and exits with 1 if that is past the budget.

./dev run python3 bench/compile_time/measure.py g++ clang++-22
"""

import argparse
import dataclasses
import os
import pathlib
import shlex
import statistics
import subprocess
import sys
import tempfile

import kernels

HERE = pathlib.Path(__file__).resolve().parent

USUAL_NODES = 500
USUAL_SECONDS = 1.5
GROWTH = 10
GROWTH_IN_TIME = 11
SHARE_OF_LAMBDAS = 0.8
LARGE_BYTES = 10**9


@dataclasses.dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclasses.dataclass
class Sample:
    name: str
    source: pathlib.Path
    distinct: int = 0
    total: int = 0
    costs: list[Cost] = dataclasses.field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(cost.seconds for cost in self.costs)

    @property
    def peak_bytes(self) -> int:
        return max(cost.peak_bytes for cost in self.costs)


def compile_once(command: list[str], source: pathlib.Path, output: pathlib.Path) -> Cost:
    """The time is user and system time together, so that it hardly depends on what else is running."""
    arguments = [*command, "-c", str(source), "-o", str(output)]
    _, status, usage = os.wait4(os.posix_spawnp(arguments[0], arguments, os.environ), 0)
    if status != 0:
        sys.exit(f"this failed: {shlex.join(arguments)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def count_nodes(command: list[str], sample: Sample, counter: pathlib.Path) -> None:
    program = sample.source.with_suffix("")
    subprocess.run(
        [command[0], sample.source.with_suffix(".o"), counter, "-static-libstdc++", "-o", program], check=True
    )
    sample.distinct, sample.total = map(int, subprocess.check_output([program]).split())


def measure(command: list[str], repeats: int, folder: pathlib.Path) -> list[Sample]:
    texts = {
        "headers": kernels.NO_KERNEL,
        "usual": kernels.program(kernels.USUAL_STAGES, flat=True),
        "lambdas": kernels.program(kernels.USUAL_STAGES, flat=False),
        "large": kernels.program(kernels.LARGE_STAGES, flat=True),
    }
    samples = [Sample(name, folder / f"{name}.cpp") for name in texts]
    for sample in samples:
        sample.source.write_text(texts[sample.name])
    # In turns, so that a busy spell of the machine falls on all of them.
    for _ in range(repeats):
        for sample in samples:
            sample.costs.append(compile_once(command, sample.source, sample.source.with_suffix(".o")))
    counter = folder / "count_nodes.o"
    compile_once(command, HERE / "count_nodes.cpp", counter)
    for sample in samples:
        count_nodes(command, sample, counter)
    return samples


def report(headers: Sample, usual: Sample, lambdas: Sample, large: Sample) -> bool:
    print(f"{'':8}{'distinct':>9}{'in all':>8}{'CPU s':>8}{'range':>13}{'less headers':>14}{'peak MB':>9}")
    for sample in (headers, usual, lambdas, large):
        times = [cost.seconds for cost in sample.costs]
        print(
            f"{sample.name:8}{sample.distinct:9}{sample.total:8}{sample.seconds:8.2f}"
            f"{f'{min(times):.2f}-{max(times):.2f}':>13}{sample.seconds - headers.seconds:14.2f}"
            f"{sample.peak_bytes / 1e6:9.0f}"
        )
    seconds = usual.seconds - headers.seconds
    growth = (large.seconds - headers.seconds) / seconds
    share = seconds / (lambdas.seconds - headers.seconds)
    checks = {
        f"the usual kernel has at least {USUAL_NODES} distinct nodes": usual.distinct >= USUAL_NODES,
        f"it takes under {USUAL_SECONDS} s ({seconds:.2f})": seconds < USUAL_SECONDS,
        f"that is at most {SHARE_OF_LAMBDAS} of its time with lambdas ({share:.2f})": share <= SHARE_OF_LAMBDAS,
        f"the large kernel has at least {GROWTH} times the nodes": large.distinct >= GROWTH * usual.distinct,
        f"it takes under {GROWTH_IN_TIME} times as long ({growth:.1f})": growth < GROWTH_IN_TIME,
        f"it takes under {LARGE_BYTES / 1e9:g} GB": large.peak_bytes < LARGE_BYTES,
    }
    for claim, holds in checks.items():
        print("met:   " if holds else "MISSED:", claim)
    return all(checks.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("compilers", nargs="*", default=[os.environ.get("CXX", "c++")], help="by default, $CXX")
    parser.add_argument("--flags", default="-O2", help="more flags, as in --flags='-O0 -g' (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=5, help="the median of this many runs (default: %(default)s)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")

    met = True
    for compiler in options.compilers:
        print(subprocess.check_output([compiler, "--version"], text=True).splitlines()[0], options.flags, flush=True)
        # Boost lies beside this Python, where only the toolchain's own g++ would look.
        includes = [f"-I{HERE.parents[1] / 'include'}", f"-idirafter{pathlib.Path(sys.prefix, 'include')}"]
        with tempfile.TemporaryDirectory() as folder:
            command = [compiler, "-std=c++20", *includes, *shlex.split(options.flags)]
            met &= report(*measure(command, options.repeats, pathlib.Path(folder)))
        print(flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
