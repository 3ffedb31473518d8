"""Calls a cubex kernel on NumPy's arrays, and as a PyTorch operator."""

import gated
import gated_kernels  # type: ignore[import-not-found, unused-ignore]
import numpy as np
import torch

gates, values = np.array([[0, 1, -1, 9], [2, 2, 2, 2]], np.float32)
gated_kernels.swiglu(gates, values, output=values)
print(values.round(2))

device = "cuda" if torch.cuda.is_available() else "cpu"
gate, x = (torch.randn(1024, 2048, device=device, requires_grad=True) for _ in range(2))
[ours] = torch.autograd.grad(gated.swiglu(gate, x).sum(), gate)
[theirs] = torch.autograd.grad((x * torch.nn.functional.silu(gate)).sum(), gate)
print(f"on {device}, the gradient is within {(ours - theirs).abs().max():.1e} of PyTorch's")
