"""PyTorch's best way to run one layer of a model, as a CUDA graph.

A request is `KIND TYPE COPIES CALLS NUMBER...`. The graph has that many calls, which take turns among the copies.
"""

import contextlib
import functools
import importlib
import time
import warnings
from collections.abc import Callable
from typing import Any

torch = importlib.import_module("torch")
functional = torch.nn.functional
sdpa = importlib.import_module("torch.nn.attention")

# A call is given the number of its copy.
Call = Callable[[int], object]

TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "tf32": torch.float32,
    "f64": torch.float64,
    "e4m3": torch.float8_e4m3fn,
    "i8": torch.int8,
}


def random(dtype: object, *shape: int) -> Any:
    spread = 100 if dtype == torch.int8 else 1
    return torch.empty(shape, device="cuda").uniform_(-spread, spread).to(dtype)


def matmul(dtype: object, copies: int, *sizes: int) -> list[Call]:
    batch, rows, columns, depth, a_by_columns, b_by_columns, is_wide, adds = sizes

    def operand(height: int, width: int, by_columns: int) -> Any:
        x = random(dtype, batch, width, height).mT if by_columns else random(dtype, batch, height, width)
        return x[0] if batch == 1 else x

    a = operand(rows, depth, a_by_columns)
    b = [operand(depth, columns, b_by_columns) for _ in range(copies)]
    c = torch.zeros((*a.shape[:-1], columns), device="cuda", dtype=torch.float32 if is_wide else dtype)
    one = torch.ones((), device="cuda")
    options = {"out_dtype": torch.float32} if is_wide else {}

    def call(library: str, i: int) -> object:
        torch.backends.cuda.preferred_blas_library(library)
        if dtype == torch.int8:
            return torch._int_mm(a, b[i])
        if dtype == torch.float8_e4m3fn:
            return torch._scaled_mm(a, b[i], one, one, out_dtype=torch.float32 if is_wide else torch.bfloat16)
        if adds:
            return (torch.addmm if batch == 1 else torch.baddbmm)(c, a, b[i], **options, out=c)
        return (torch.mm if batch == 1 else torch.bmm)(a, b[i], **options, out=c)

    return [functools.partial(call, library) for library in ("cublas", "cublaslt")]


def bias_gelu(dtype: object, copies: int, rows: int, columns: int, depth: int) -> list[Call]:
    """This is cuBLASLt with its own epilogue."""
    x, bias = random(dtype, rows, depth), random(dtype, columns)
    weights = [random(dtype, columns, depth).mT for _ in range(copies)]
    return [lambda i: torch._addmm_activation(bias, x, weights[i], use_gelu=True)]


def attention(dtype: object, copies: int, *sizes: int) -> list[Call]:
    batch, heads, key_heads, queries, keys, size, causal = sizes
    q = random(dtype, batch, heads, queries, size)
    k, v = ([random(dtype, batch, key_heads, keys, size) for _ in range(copies)] for _ in range(2))
    options = {"is_causal": bool(causal) and queries == keys, "enable_gqa": heads != key_heads}
    if causal and 1 < queries < keys:
        options["attn_mask"] = importlib.import_module("torch.nn.attention.bias").causal_lower_right(queries, keys)

    def call(backend: str, i: int) -> object:
        with sdpa.sdpa_kernel(getattr(sdpa.SDPBackend, backend + "_ATTENTION")):
            return functional.scaled_dot_product_attention(q, k[i], v[i], **options)

    return [functools.partial(call, backend) for backend in ("CUDNN", "FLASH", "EFFICIENT")]


def flex(dtype: object, copies: int, *sizes: int) -> list[Call]:
    """It is causal. A cap, a window or a length of documents that is 0 is left out."""
    batch, heads, key_heads, keys, size, cap, window, document = sizes
    module = importlib.import_module("torch.nn.attention.flex_attention")
    q = random(dtype, batch, heads, keys, size)
    k, v = ([random(dtype, batch, key_heads, keys, size) for _ in range(copies)] for _ in range(2))
    documents = torch.arange(keys, device="cuda", dtype=torch.int32) // max(document, 1)

    def sees(_batch: Any, _head: Any, query: Any, key: Any) -> Any:
        if document:
            return (key <= query) & (documents[query] == documents[key])
        return (key <= query) & (query - key < window) if window else key <= query

    def capped(score: Any, _batch: Any, _head: Any, _query: Any, _key: Any) -> Any:
        return cap * torch.tanh(score / cap)

    mask = module.create_block_mask(sees, None, None, keys, keys)
    options = {"score_mod": capped if cap else None, "block_mask": mask, "enable_gqa": True}
    torch.compiler.reset()
    compiled = torch.compile(module.flex_attention, dynamic=False, mode="max-autotune-no-cudagraphs")
    return [lambda i: compiled(q, k[i], v[i], **options)]


def conv(dtype: object, copies: int, *sizes: int) -> list[Call]:
    images, side, channels, features, taps, stride, padding, groups = sizes
    torch.backends.cudnn.benchmark = True
    x = random(dtype, images, side, side, channels).permute(0, 3, 1, 2)
    filters = [random(dtype, features, taps, taps, channels // groups).permute(0, 3, 1, 2) for _ in range(copies)]
    return [lambda i: functional.conv2d(x, filters[i], stride=stride, padding=padding, groups=groups)]


def attention_backward(dtype: object, _copies: int, *sizes: int) -> list[Call]:
    *shape, causal = sizes
    q, k, v, seed = (random(dtype, *shape).requires_grad_() for _ in range(4))

    def way(backend: str) -> Call:
        with sdpa.sdpa_kernel(getattr(sdpa.SDPBackend, backend + "_ATTENTION")):
            output = functional.scaled_dot_product_attention(q, k, v, is_causal=bool(causal))
        call: Call = torch.no_grad()(lambda _: output.grad_fn(seed))
        return call

    return [way("CUDNN"), way("FLASH")]


def conv_backward(dtype: object, _copies: int, *sizes: int) -> list[Call]:
    images, side, channels, features, taps, stride, padding, groups, of_filter = sizes
    torch.backends.cudnn.benchmark = True
    made = (side + 2 * padding - taps) // stride + 1
    shapes = [
        (images, made, made, features),
        (images, side, side, channels),
        (features, taps, taps, channels // groups),
    ]
    operands = [random(dtype, *shape).permute(0, 3, 1, 2) for shape in shapes]
    how = (None, [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], groups, [not of_filter, bool(of_filter), False])
    return [lambda _: torch.ops.aten.convolution_backward(*operands, *how)]


def experts(dtype: object, copies: int, columns: int, depth: int, *ends: int) -> list[Call]:
    a = random(dtype, ends[-1], depth)
    b = [random(dtype, len(ends), columns, depth).mT for _ in range(copies)]
    offsets = torch.tensor(ends, device="cuda", dtype=torch.int32)
    return [lambda i: torch._grouped_mm(a, b[i], offs=offsets)]


def int4_matmul(dtype: object, copies: int, rows: int, results: int, depth: int) -> list[Call]:
    """With a scale and a zero for each 32 weights."""
    x, scales = random(dtype, rows, depth), [random(dtype, depth // 32, results, 2) for _ in range(copies)]
    codes = (random(torch.int8, results, depth // 2).view(torch.uint8) for _ in range(copies))
    weights = [torch._convert_weight_to_int4pack(one, 8) for one in codes]
    return [lambda i: torch._weight_int4pack_mm(x, weights[i], 32, scales[i])]


def top_k(dtype: object, copies: int, rows: int, columns: int, k: int) -> list[Call]:
    x = [random(dtype, rows, columns) for _ in range(copies)]
    return [lambda i: x[i].topk(k)]


def streaming(kind: str, dtype: object, copies: int, axes: int, *shape: int) -> list[Call]:
    """`axes` has a bit for each that the operation works along."""
    along = [axis for axis in range(len(shape)) if axes >> axis & 1]
    x = [random(dtype, *shape) for _ in range(copies)]
    row = random(dtype, shape[-1]) if kind in ("layernorm", "rmsnorm", "add_row") else None
    functions: dict[str, Callable[[Any], object]] = {
        "sum": lambda x: x.sum(along),
        "mean": lambda x: x.mean(along),
        "argmax": lambda x: x.argmax(along[0]),
        "softmax": lambda x: x.softmax(along[0]),
        "scan": lambda x: x.cumsum(along[0]),
        "layernorm": lambda x: functional.layer_norm(x, shape[-1:], row, row),
        "rmsnorm": lambda x: functional.rms_norm(x, shape[-1:], row, 1e-5),
        "add_row": lambda x: x + row,
        "gelu": functional.gelu,
        "swap": lambda x: x.transpose(*along).contiguous(),
        "sort": lambda x: x.sort(stable=True),
    }
    eager = functions[kind]
    if kind == "sort":
        return [lambda i: eager(x[i])]
    torch.compiler.reset()
    compiled = torch.compile(eager, dynamic=False)
    return [lambda i: eager(x[i]), lambda i: compiled(x[i])]


def recorded(call: Call, copies: int, calls: int) -> Any:
    call(0)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        graph.capture_begin()
        for i in range(calls):
            call(i % copies)
        graph.capture_end()
    return graph


def seconds(graph: Any) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    graph.replay()
    torch.cuda.synchronize()
    return time.perf_counter() - start


class Replay:
    """Holds the calls, and so the tensors, that its graph uses."""

    def __init__(self, ways: list[Call], copies: int, calls: int) -> None:
        self.ways = ways
        graphs = []
        for way in ways:
            # A back end that does not take the shape says so.
            with contextlib.suppress(RuntimeError), warnings.catch_warnings(action="ignore"):
                graphs.append(recorded(way, copies, calls))
        times = [[seconds(graph) for graph in graphs] for _ in range(4)]
        self.graph = graphs[min(range(len(graphs)), key=lambda i: min(turn[i] for turn in times))]

    def __call__(self) -> None:
        self.graph.replay()


# Both back ends ask for the same layer in a row.
@functools.lru_cache(maxsize=1)
def prepare(kind: str, element: str, copies: int, calls: int, *numbers: int) -> Replay:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = element == "tf32"
    makers: dict[str, Callable[..., list[Call]]] = {
        make.__name__: make for make in (matmul, bias_gelu, attention, flex, conv, experts, int4_matmul, top_k)
    }
    makers |= {make.__name__: make for make in (attention_backward, conv_backward)}
    make = makers.get(kind, functools.partial(streaming, kind))
    return Replay(make(TYPES[element], copies, *numbers), copies, calls)
