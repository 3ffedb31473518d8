"""SwiGLU as a PyTorch operator, which works under autograd, torch.compile and CUDA graphs."""

from typing import Any

import gated_kernels  # type: ignore[import-not-found, unused-ignore]
import torch
from torch import Tensor


@torch.library.custom_op("gated::swiglu", mutates_args=())
def swiglu(gate: Tensor, x: Tensor) -> Tensor:
    output = x.new_empty(x.shape)
    gated_kernels.swiglu(gate.contiguous(), x.contiguous(), output)
    return output


@torch.library.custom_op("gated::swiglu_backward", mutates_args=())
def swiglu_backward(gate: Tensor, x: Tensor, seed: Tensor) -> tuple[Tensor, Tensor]:
    gradients = gate.new_empty(gate.shape), x.new_empty(x.shape)
    gated_kernels.swiglu_backward(gate.contiguous(), x.contiguous(), seed.contiguous(), *gradients)
    return gradients


def keep_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


swiglu.register_fake(lambda gate, x: x.new_empty(x.shape))
swiglu_backward.register_fake(lambda gate, x, seed: (gate.new_empty(gate.shape), x.new_empty(x.shape)))
swiglu.register_autograd(lambda ctx, seed: swiglu_backward(*ctx.saved_tensors, seed), setup_context=keep_inputs)
