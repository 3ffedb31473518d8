"""Times the host's side of a call from Python on 1,024 floats, beside a built-in operator of PyTorch.

usage: call.py FOLDER, which has the module gated_kernels
"""

import importlib
import pathlib
import statistics
import sys
import timeit

import torch

sys.path[:0] = [sys.argv[1], str(pathlib.Path(__file__).parents[2] / "examples/python")]
gated, kernels = map(importlib.import_module, ["gated", "gated_kernels"])
CALLS, TURNS = 500, 41


@torch.library.custom_op("peer::multiply", mutates_args=())
def multiply(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.mul(a, b)


for device in ["cpu", *["cuda"] * torch.cuda.is_available()]:
    a, b, c = torch.randn(3, 1024, device=device)
    for ours, theirs in [
        ("kernels.swiglu(a, b, c)", "torch.mul(a, b, out=c)"),
        ("gated.swiglu(a, b)", "torch.mul(a, b)"),
        ("gated.swiglu(a, b)", "multiply(a, b)"),
    ]:
        turns = []
        for _ in range(TURNS):
            turns.append([timeit.timeit(call, "c.cpu()", number=CALLS, globals=globals()) for call in (ours, theirs)])
        own, peer = (1e6 * statistics.median(times) / CALLS for times in zip(*turns, strict=True))
        print(f"{device}: {ours} takes {own:.2f} us, which is {own / peer:.2f} times {theirs}")
