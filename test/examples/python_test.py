"""usage: python_test.py MODULE BACKEND..."""

import importlib.util
import os
import pathlib
import sys

import numpy as np
from cases import devices, finish, skip, verdict

sys.path.insert(0, str(pathlib.Path(sys.argv[1]).parent))
gated = importlib.import_module("gated")
random = np.random.default_rng(1)


def matrix(*shape):
    return random.standard_normal(shape, np.float32)


def is_right(gate, x, out):
    return np.allclose(out, x * gate / (1 + np.exp(-gate.astype(np.float64))), rtol=1e-5, atol=1e-6)


def refusal(*arrays):
    try:
        gated.swiglu(*arrays)
    except (RuntimeError, BufferError) as error:
        return str(error)
    return ""


def check_numpy():
    gate, x, whole = matrix(37, 50), matrix(50, 37).T, np.zeros((37, 101), np.float32)
    gate.flags.writeable = False
    owners = [sys.getrefcount(gate), sys.getrefcount(x)]
    gated.swiglu(gate, x, whole[:, 1::2])
    verdict("a strided view is written where it lies", is_right(gate, x, whole[:, 1::2]) and not whole[:, ::2].any())
    verdict("the arrays are given back", [sys.getrefcount(gate), sys.getrefcount(x)], owners)

    before = x.copy()
    gated.swiglu(gate[:1], x, out=x)
    verdict("a row is broadcast, and an input may be the output", is_right(gate[:1], before, x))

    for name, arrays, words in [
        ("another type", (gate, x.astype(np.float64), x), "float64"),
        ("another rank", (gate[0], x, x), "axes"),
        ("another shape", (gate[:5], x, x), "37"),
        ("a read-only output", (x, x, gate), "read-only"),
        ("a negative stride", (gate[::-1], x, x), "negative"),
    ]:
        said = refusal(*arrays)
        verdict(f"{name} is refused", words in said or said)

    if (child := os.fork()) == 0:
        os._exit(0 if "forked" in refusal(gate, x, x) else 1)
    verdict("a forked child is refused, and does not hang", os.waitpid(child, 0)[1], 0)


def check_torch(torch, backends):
    gate, x = torch.randn(300, 200).chunk(2, dim=1)
    out = torch.empty(100, 300).T
    gated.swiglu(gate, x.numpy(), out)
    verdict("PyTorch's arrays mix with NumPy's", is_right(gate.numpy(), x.numpy(), out.numpy()))

    name = "the kernel runs on PyTorch's current stream"
    for _ in devices({"cuda"} & set(backends), name):
        gates, inputs, result = gate.cuda(), torch.zeros_like(x, device="cuda"), torch.zeros_like(x, device="cuda")
        ready = x.cuda()
        gated.swiglu(gates, ready, inputs)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(10**9)
            inputs.copy_(ready)
            gated.swiglu(gates, inputs, result)
            is_waiting = not torch.cuda.current_stream().query()
            found = result.cpu()
        verdict(f"{name} on cuda", is_waiting and is_right(gate.numpy(), x.numpy(), found.numpy()))


check_numpy()
if importlib.util.find_spec("torch"):
    check_torch(importlib.import_module("torch"), sys.argv[2:])
else:
    skip("PyTorch's arrays", "PyTorch is not installed")
finish()
