"""SwiGLU as a PyTorch operator, which works under autograd, torch.compile and CUDA graphs."""

from typing import Any

import gated_kernels  # type: ignore[import-not-found, unused-ignore]
import torch
from torch import Tensor

operators: Any = torch.library.Library("gated", "DEF")  # type: ignore[no-untyped-call]
operators.define("swiglu(Tensor gate, Tensor x) -> Tensor")
operators.define("swiglu_backward(Tensor gate, Tensor x, Tensor seed) -> (Tensor, Tensor)")
swiglu, swiglu_backward = torch.ops.gated.swiglu.default, torch.ops.gated.swiglu_backward.default


def forward(gate: Tensor, x: Tensor) -> Tensor:
    gate, x = gate.contiguous(), x.contiguous()
    output = torch.empty_like(x)
    gated_kernels.swiglu(gate, x, output)
    return output


def backward(gate: Tensor, x: Tensor, seed: Tensor) -> tuple[Tensor, Tensor]:
    gate, x = gate.contiguous(), x.contiguous()
    gradients = torch.empty_like(gate), torch.empty_like(x)
    gated_kernels.swiglu_backward(gate, x, seed.contiguous(), *gradients)
    return gradients


def keep_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def refuse(*_: Any) -> None:
    raise NotImplementedError("swiglu has no second derivative")


torch.library.impl("gated::swiglu", ["cpu", "cuda"], forward)
torch.library.impl("gated::swiglu_backward", ["cpu", "cuda"], backward)
torch.library.register_fake(swiglu, lambda gate, x: x.new_empty(x.shape))
torch.library.register_fake(swiglu_backward, lambda gate, x, seed: (gate.new_empty(gate.shape), x.new_empty(x.shape)))
torch.library.register_autograd(
    swiglu, lambda ctx, seed: swiglu_backward(*ctx.saved_tensors, seed), setup_context=keep_inputs
)
torch.library.register_autograd(swiglu_backward, refuse)
