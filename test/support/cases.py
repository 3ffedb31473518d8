"""What the test scripts share: their verdicts, in the form that tally.py reads."""

import ctypes
import sys

failures = []


def verdict(name, found, expected=True):
    if found != expected:
        print(f"found {found!r}, expected {expected!r}")
        failures.append(name)
    print("PASS:" if found == expected else "FAIL:", name, flush=True)


def refuses(kind, words, function, *arguments, **keywords):
    try:
        said = function(*arguments, **keywords)
    except kind as error:
        said = str(error)
    verdict(f"it is a {kind.__name__}: {words}", words in str(said) or said)


def skip(name, reason):
    print(f"SKIP: {name} # {reason}")


def finish():
    sys.exit(1 if failures else 0)


def has_cuda_driver():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def devices(backends, name):
    """The back ends that can run here. For each of the rest, the case of that name is skipped."""
    for backend in backends:
        if backend == "cuda" and not has_cuda_driver():
            skip(f"{name} on cuda", "there is no CUDA driver with a GPU")
        else:
            yield backend
