"""The algorithms of examples/tiles in Triton, each autotuned, for sizes that its blocks divide."""

import importlib
import itertools
from collections.abc import Callable
from typing import Any

import triton  # type: ignore[import-not-found]
import triton.language as tl  # type: ignore[import-not-found]

torch = importlib.import_module("torch")


def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    side: tl.constexpr,
    cubes: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    left = tl.make_tensor_descriptor(a, [side, side], [side, 1], [rows, 64])
    right = tl.make_tensor_descriptor(b, [side, side], [side, 1], [64, columns])
    result = tl.make_tensor_descriptor(c, [side, side], [side, 1], [rows, columns])
    across = side // columns
    for block in tl.range(tl.program_id(0), side // rows * across, cubes, flatten=True):
        top = (block // (8 * across) * 8 + block % 8) * rows
        first = block // 8 % across * columns
        sums = tl.zeros((rows, columns), tl.float32)
        for k in range(0, side, 64):
            sums = tl.dot(left.load([top, k]), right.load([k, first]), sums)
        result.store([top, first], sums.to(tl.bfloat16))


def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    o: tl.tensor,
    exponent: tl.tensor,
    length: tl.constexpr,
    size: tl.constexpr,
    causal: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    start = tl.program_id(1) * length
    first = (length // rows - 1 - tl.program_id(0)) * rows
    keys = tl.make_tensor_descriptor(k, [128 * length, size], [size, 1], [columns, size])
    values = tl.make_tensor_descriptor(v, [128 * length, size], [size, 1], [columns, size])
    own = (start + first + tl.arange(0, rows))[:, None] * size + tl.arange(0, size)
    queries = tl.load(q + own)
    peak = tl.full((rows,), -1e30, tl.float32)
    total = tl.zeros((rows,), tl.float32)
    sums = tl.zeros((rows, size), tl.float32)
    unmasked = first // columns * columns if causal else length
    for masked in tl.static_range(2 if causal else 1):
        for n in tl.range(unmasked if masked else 0, first + rows if masked else unmasked, columns):
            scores = tl.dot(queries, keys.load([start + n, 0]).T)
            if masked:
                scores = tl.where(n + tl.arange(0, columns) <= first + tl.arange(0, rows)[:, None], scores, -1e30)
            top = tl.maximum(peak, tl.max(scores, 1) * exponent)
            weights = tl.exp2(scores * exponent - top[:, None])
            shrink = tl.exp2(peak - top)
            total = total * shrink + tl.sum(weights, 1)
            sums = tl.dot(weights.to(tl.bfloat16), values.load([start + n, 0]), sums * shrink[:, None])
            peak = top
    tl.store(o + own, (sums / total[:, None]).to(tl.bfloat16))


def layernorm(x: tl.tensor, weight: tl.tensor, bias: tl.tensor, y: tl.tensor, width: tl.constexpr) -> None:
    column = tl.arange(0, width)
    values = tl.load(x + tl.program_id(0) * width + column).to(tl.float32)
    centred = values - tl.sum(values) / width
    scale = tl.rsqrt(tl.sum(centred * centred) / width + 1e-5)
    tl.store(y + tl.program_id(0) * width + column, centred * scale * tl.load(weight + column) + tl.load(bias + column))


def cross_entropy(
    logits: tl.tensor,
    labels: tl.tensor,
    loss: tl.tensor,
    gradient: tl.tensor,
    width: tl.constexpr,
    columns: tl.constexpr,
) -> None:
    start = tl.program_id(0) * width
    label = tl.load(labels + tl.program_id(0))
    peak = -1e30
    total = 0.0
    for first in range(0, width, columns):
        x = tl.load(logits + start + first + tl.arange(0, columns)).to(tl.float32)
        top = tl.maximum(peak, tl.max(x))
        total = total * tl.exp(peak - top) + tl.sum(tl.exp(x - top))
        peak = top
    log_total = peak + tl.log(total)
    tl.store(loss + tl.program_id(0), log_total - tl.load(logits + start + label))
    for first in range(0, width, columns):
        column = first + tl.arange(0, columns)
        x = tl.load(logits + start + column).to(tl.float32)
        tl.store(gradient + start + column, tl.exp(x - log_total) - (column == label).to(tl.float32))


def tuned(kernel: Callable[..., None], blocks: list[dict[str, int]], warps: list[int], stages: list[int]) -> Any:
    choices = itertools.product(blocks, warps, stages)
    configs = [triton.Config(block, num_warps=count, num_stages=depth) for block, count, depth in choices]
    return triton.autotune(configs, key=[])(triton.jit(kernel))


def random(bound: float, *shape: int) -> Any:
    return torch.empty(shape, dtype=torch.bfloat16, device="cuda").uniform_(-bound, bound)


def checked(run: Callable[[], object], found: Any, expected: Any) -> Callable[[], object]:
    run()
    torch.testing.assert_close(found.float(), expected.float(), rtol=0.02, atol=0.02 * expected.abs().max().item())
    return run


def prepare(name: str, rows: int, columns: int) -> Callable[[], object]:
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=torch.int8, device="cuda"))
    functional = torch.nn.functional
    if name == "triton_matmul":
        a, b, c = (random(1, rows, rows) for _ in range(3))
        shapes = [{"rows": 128, "columns": 256}, {"rows": 256, "columns": 128}, {"rows": 128, "columns": 128}]
        kernel = tuned(matmul, shapes, [8], [3, 4])
        cubes = torch.cuda.get_device_properties().multi_processor_count
        return checked(lambda: kernel[(cubes,)](a, b, c, rows, cubes), c, a @ b)
    if name.startswith("triton_attention"):
        q, k, v, o = (random(2, 128, rows, columns) for _ in range(4))
        causal = name.endswith("causal")
        shapes = [{"rows": down, "columns": across} for down in (64, 128) for across in (64, 128)]
        kernel = tuned(attention, shapes, [4, 8], [2, 3])
        launch = kernel[lambda chosen: (rows // chosen["rows"], 128)]
        weights = (q[-1].float() @ k[-1].float().T / columns**0.5).exp()
        weights = weights.tril() if causal else weights
        expected = functional.normalize(weights, p=1) @ v[-1].float()
        return checked(lambda: launch(q, k, v, o, 1.442695 / columns**0.5, rows, columns, causal), o[-1], expected)
    x, y = random(4, rows, columns), random(4, rows, columns)
    if name == "triton_layernorm":
        weight, bias = random(2, columns), random(1, columns)
        kernel = tuned(layernorm, [{}], [2, 4, 8, 16], [1])
        expected = functional.layer_norm(x[-1], (columns,), weight, bias)
        return checked(lambda: kernel[(rows,)](x, weight, bias, y, columns), y[-1], expected)
    labels, loss = torch.full((rows,), 7, dtype=torch.int32, device="cuda"), torch.empty(rows, device="cuda")
    kernel = tuned(cross_entropy, [{"columns": 4096 << i} for i in range(4)], [8, 16, 32], [1])
    expected = -x[-1].float().log_softmax(0)[7]
    return checked(lambda: kernel[(rows,)](x, labels, loss, y, columns), loss[-1], expected)
