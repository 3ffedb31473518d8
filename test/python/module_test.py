"""usage: module_test.py EVERY_KIND_MODULE"""

import concurrent.futures
import importlib.util
import os
import pathlib
import subprocess
import sys
import tempfile
import threading
import types

import numpy as np
from cases import finish, refuses, skip, verdict

FOLDER = pathlib.Path(sys.argv[1]).resolve().parent
sys.path.insert(0, str(FOLDER))
kernels = importlib.import_module("every_kind")
random = np.random.default_rng(1)
BODY = {"phase": 1, "place": (1, 2, 3), "mass": 0.5}


def matrix(*shape):
    return random.standard_normal(shape, np.float32)


def check_arrays():
    x, whole, bias = matrix(50, 37).T, np.zeros((37, 101), np.float32), matrix(50)
    x.flags.writeable = False
    owners = sys.getrefcount(x)
    kernels.scale(x, 2, whole[:, 1::2])
    verdict(
        "a strided view is written where it lies", np.array_equal(whole[:, 1::2], 2 * x) and not whole[:, ::2].any()
    )
    verdict("the arrays are given back", sys.getrefcount(x), owners)
    y = x.copy()
    kernels.scale(y=y, x=y, bias=bias, factor=np.float32(4))
    verdict("parameters are keywords, and an input may be the output", np.array_equal(y, 4 * x + bias))
    halves, vector = np.ones((2, 2), np.float16), np.zeros(3, np.float32)
    kernels.scale(halves, 3, halves)
    kernels.scale(np.ones(3, np.float32), 5, vector)
    kernels.scale(x[:0], 1, y[:0])
    verdict("the type and the rank choose an overload", (halves.sum(), vector.sum()), (12, 15))

    refuses(
        TypeError,
        "scale: x must hold float32 or float16 or bfloat16, and holds float64",
        kernels.scale,
        x.astype(float),
        1,
        y,
    )
    refuses(TypeError, "y must hold float16, and holds float32", kernels.scale, halves, 1, y)
    refuses(ValueError, "x must have 2 axes or 1 axes, and has the shape [1, 37, 50]", kernels.scale, x[None], 1, y)
    refuses(ValueError, "expects x.shape(0) == y.shape(0), but the sides are 5 and 37", kernels.scale, x[:5], 1, y)
    refuses(ValueError, "y is read-only", kernels.scale, y, 1, x)
    refuses(ValueError, "x has a negative stride", kernels.scale, x[::-1], 1, y)
    refuses(ValueError, "bias must be contiguous", kernels.scale, x, 1, y, bias[::2])
    refuses(TypeError, "x must be an array with __dlpack__, and is list", kernels.scale, [1.0], 1, y)
    refuses(TypeError, "y must be an array with __dlpack__, and is NoneType", kernels.scale, x, 1, None)
    refuses(BufferError, "x cannot be lent through DLPack", kernels.scale, x.astype(">f4"), 1, y)
    refuses(ValueError, "x must be aligned to 4 bytes", kernels.raise_, np.frombuffer(bytes(9), np.float32, offset=1))
    elsewhere = types.SimpleNamespace(__dlpack__=None, __dlpack_device__=lambda: (2, 1))
    refuses(ValueError, "y is on cuda:1, but x is on the CPU", kernels.scale, x, 1, elsewhere)
    refuses(RuntimeError, "-1 is negative", kernels.raise_, -np.ones(1, np.float32))

    if (child := os.fork()) == 0:
        try:
            kernels.scale(x, 1, y)
        except (RuntimeError, ValueError) as error:
            os._exit(0 if "forked" in str(error) else 1)
        os._exit(1)
    verdict("a forked child is refused, and does not hang", os.waitpid(child, 0)[1], 0)


def check_scalars():
    found = np.zeros(8)
    given = {
        "lambda_": -7,
        "stream": True,
        "pair": [0, 1.5],
        "z": 2j,
        "m": np.array([[1, 2], [3, 4]]),
        "body": BODY,
        "all": found,
    }
    kernels.scalars(**given, count=2**40 >> 20)
    verdict("scalars of every kind arrive", list(found), [-7, 1, 1.5, 2, 3, 3.5, 1, 2**20])
    kernels.scalars(**given | {"body": types.SimpleNamespace(**BODY | {"mass": 2}), "z": (0, 5)})
    verdict("a struct may be an object, and a scalar optional", list(found[3:]), [5, 3, 5, 1, 0])
    for kind, words, change in [
        (OverflowError, "lambda_ is 128, and must be from -128 to 127", {"lambda_": 128}),
        (TypeError, "lambda_ must be an int, and is float", {"lambda_": 1.5}),
        (TypeError, "lambda_ must be an int, and is ndarray", {"lambda_": np.array(1.5)}),
        (TypeError, "pair must be a sequence of 2", {"pair": [1, 2, 3]}),
        (TypeError, "pair must be a sequence of 2", {"pair": {1, 2}}),
        (TypeError, "body.place[1] must be a float, and is str", {"body": BODY | {"place": (1, "2", 3)}}),
        (TypeError, "body must be a dict or an object with place", {"body": {"phase": 0}}),
    ]:
        refuses(kind, words, kernels.scalars, **given | change)


def check_others():
    points, waves, sums = matrix(8, 3), np.array([1j, 2j, 3j, 4j], np.complex64), np.zeros((4, 2), np.float32)
    bodies = np.zeros(4, np.dtype([("phase", "u1"), ("place", "3f4"), ("mass", "f8")], align=True))
    bodies["mass"] = [5, 6, 7, 8]
    as_bytes = bodies.view(np.uint8).reshape(4, -1)
    kernels.elements(points[::2], waves, as_bytes, sums)
    verdict(
        "elements may be vectors, complex numbers and structs",
        np.allclose(sums.T, [points[::2, 1] + waves.imag, bodies["mass"]]),
    )
    refuses(ValueError, "points must have 2 axes that end in 3", kernels.elements, matrix(4, 4), waves, as_bytes, sums)
    refuses(
        ValueError,
        "points must have whole, contiguous elements",
        kernels.elements,
        matrix(3, 4).T,
        waves,
        as_bytes,
        sums,
    )

    pair, each = np.arange(6, dtype=np.int32).reshape(2, 3), [np.zeros(size, np.int32) for size in (1, 2, 3)]
    kernels.lists(tuple(pair), each)
    verdict("a sequence and a list of buffers", [one[0] for one in each], [3, 5, 7])
    refuses(TypeError, "each[1] must hold int32", kernels.lists, tuple(pair), [each[0], sums])
    refuses(ValueError, "pair must have 2 items", kernels.lists, [pair[0]], each)

    count = np.zeros(1, np.uint32)
    kernels.count((2, 3), 5, count)
    kernels.count(100, count)
    kernels.count_later(np.array([1000, 1, 1], np.uint32), 2000, count)
    verdict("the caller may give the grid", count[0], 1130)
    refuses(TypeError, "count: count must hold uint32", kernels.count, 1, 5, each[0])


def check_threads():
    def fails(nth):
        try:
            return bool(kernels.raise_(np.full(50_000, 1 - 2 * (nth % 2), np.float32)))
        except RuntimeError:
            return True

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        verdict("each thread hears of its own failures", list(pool.map(fails, range(200))), [False, True] * 100)

    def slope_at(base):
        kernels.slope(2, x := np.array([base], np.float32))
        return x[0]

    usual = threading.stack_size(64 << 10)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        verdict("a large kernel runs from a small stack", list(pool.map(slope_at, range(50))), list(range(0, 100, 2)))
    threading.stack_size(usual)


def check_stubs():
    with tempfile.TemporaryDirectory() as scratch:
        code = (
            "import numpy, every_kind as k\nx = numpy.ones(2)\nk.scale(x, 2, y=x)\nk.count(1, x)\nk.scale(x, 'two', x)"
        )
        command = [sys.executable, "-m", "mypy", "--cache-dir", scratch, "-c", code]
        said = subprocess.run(
            command, env=os.environ | {"MYPYPATH": str(FOLDER)}, capture_output=True, text=True
        ).stdout
    verdict(
        "the stubs find a mistake, and only that",
        [line.split(":")[1] for line in said.splitlines() if ": error" in line],
        ["5"],
    )
    verdict(
        "they give each array's type", "x: cubex::Tensor<const float, 2>;" in (FOLDER / "every_kind.pyi").read_text()
    )


def check_torch(torch):
    x, y = torch.randn(30, 20), np.zeros((30, 20), np.float32)
    kernels.scale(x, 2, y)
    verdict("PyTorch's arrays mix with NumPy's", np.array_equal(y, 2 * x.numpy()))
    refuses(ValueError, "x is a lazy view", kernels.scale, torch.ones(30, 20, dtype=torch.cfloat).conj().imag, 1, y)
    refuses(BufferError, "x cannot be lent", kernels.scale, x.to_sparse(), 1, y)
    if not torch.cuda.is_available():
        return skip("CUDA's streams", "PyTorch has no GPU")
    ready, given, made = x.cuda(), torch.zeros_like(x).cuda(), torch.zeros_like(x).cuda()
    refuses(ValueError, "y is on the CPU, but x is on cuda:0", kernels.scale, ready, 1, y)
    kernels.scale(ready, 1, made)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**9)
        given.copy_(ready)
        kernels.scale(given, 3, made)
        verdict(
            "a call runs on PyTorch's current stream", not torch.cuda.current_stream().query() and made.equal(3 * ready)
        )
    plain = types.SimpleNamespace(__dlpack__=made.__dlpack__, __dlpack_device__=made.__dlpack_device__)
    torch.cuda._sleep(10**8)
    kernels.scale(plain, 2, plain)
    verdict(
        "a call waits if a library's stream is unknown", torch.cuda.current_stream().query() and made.equal(6 * ready)
    )
    kernels.raise_(-torch.ones(1, device="cuda"))
    refuses(RuntimeError, "-1 is negative", kernels.synchronize)


check_arrays()
check_scalars()
check_others()
check_threads()
for needed, check in [("mypy", check_stubs), ("torch", lambda: check_torch(importlib.import_module("torch")))]:
    if importlib.util.find_spec(needed):
        check()
    else:
        skip(f"the module with {needed}", "that is not installed")
finish()
