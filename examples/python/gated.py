"""SwiGLU as a PyTorch operator, which works under autograd, torch.compile and CUDA graphs."""

from gated_kernels import torch_operator  # type: ignore[import-not-found, unused-ignore]
from torch import empty_like

swiglu_backward = torch_operator("gated::swiglu_backward", lambda gate, x, seed: (empty_like(gate), empty_like(x)))
swiglu = torch_operator("gated::swiglu", lambda gate, x: empty_like(x), backward=swiglu_backward)
