"""Calls a cubex kernel on NumPy's arrays, and on PyTorch's if it is installed."""

import importlib.util

import gated  # type: ignore[import-not-found]
import numpy as np

both = np.array([[0, 1, 2, 2], [-1, 9, 2, 2]], np.float32)
gated.swiglu(both[:, :2], both[:, 2:], out=both[:, 2:])
print(both[:, 2:].round(2))

if importlib.util.find_spec("torch"):
    import torch  # type: ignore[import-not-found, unused-ignore]

    device = "cuda" if torch.cuda.is_available() else "cpu"
    gate, x = torch.randn(1024, 2048, device=device).chunk(2, dim=1)
    out = torch.empty_like(x)
    gated.swiglu(gate, x, out)
    print(f"on {device}, within {(out - x * torch.nn.functional.silu(gate)).abs().max():.1e} of PyTorch")
