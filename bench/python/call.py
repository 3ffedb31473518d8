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
dispatched = torch.ops.aten.mul.Tensor
# An operator in Python that allocates its output, and runs no kernel.
torch.library.define("bench::idle", "(Tensor a, Tensor b) -> Tensor")
torch.library.impl("bench::idle", "CompositeImplicitAutograd", lambda a, b: torch.empty_like(b))
idle = torch.ops.bench.idle.default
CALLS, TURNS = 500, 41

for device in ["cpu", *["cuda"] * torch.cuda.is_available()]:
    a, b, c = torch.randn(3, 1024, device=device)
    learned = a.clone().requires_grad_()
    for ours, theirs, is_inference in [
        ("kernels.swiglu(a, b, c)", "torch.mul(a, b, out=c)", False),
        ("kernels.swiglu(a, b, torch.empty_like(b))", "torch.mul(a, b)", False),
        ("gated.swiglu(a, b)", "torch.mul(a, b)", True),
        ("gated.swiglu(a, b)", "torch.mul(a, b)", False),
        ("gated.swiglu(learned, b)", "torch.mul(learned, b)", False),
        ("idle(a, b)", "torch.mul(a, b)", False),
        ("dispatched(a, b)", "torch.mul(a, b)", False),
    ]:
        with torch.inference_mode(is_inference):
            turns = [
                [timeit.timeit(call, "c.cpu()", number=CALLS, globals=globals()) for call in (ours, theirs)]
                for _ in range(TURNS)
            ]
        own, peer = (1e6 * statistics.median(times) / CALLS for times in zip(*turns, strict=True))
        mode = " in inference mode" * is_inference
        print(f"{device}{mode}: {ours} takes {own:.2f} us, which is {own / peer:.2f} times {theirs}")
