"""PyTorch as a peer, on the first GPU. cubex-bench sends a line, and waits for one in reply.

`NAME TYPE ROWS COLUMNS` prepares an operation, as does `model` before a request to model_peers.py. A number runs it
that many times.
"""

import importlib
import sys
from collections.abc import Callable

torch = importlib.import_module("torch")


def attention(length: int, size: int, causal: bool, chosen: str) -> Callable[[], object]:
    q, k, v = (torch.empty(4, 32, length, size, dtype=torch.bfloat16, device="cuda").uniform_(-2, 2) for _ in range(3))
    for kernel in ("cudnn", "flash", "mem_efficient", "math"):
        getattr(torch.backends.cuda, f"enable_{kernel}_sdp")(kernel == chosen)
    return lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)


def conv2d(side: int, channels: int) -> Callable[[], object]:
    torch.backends.cudnn.benchmark = True
    x, weight = (
        torch.empty(shape, dtype=torch.bfloat16, device="cuda", memory_format=torch.channels_last).uniform_(-1, 1)
        for shape in ((256, channels, side, side), (channels, channels, 3, 3))
    )
    return lambda: torch.nn.functional.conv2d(x, weight, padding=1)


def prepare(name: str, element: str, rows: int, columns: int) -> Callable[[], object]:
    if name.startswith("triton_"):
        run: Callable[[], object] = importlib.import_module("triton_peers").prepare(name, rows, columns)
        return run
    if name.startswith(("attention", "flash")):
        return attention(rows, columns, name.endswith("causal"), "flash" if name.startswith("flash") else "cudnn")
    if name == "conv2d":
        return conv2d(rows, columns)
    dtype = {"f32": torch.float32, "bf16": torch.bfloat16}[element]
    x = torch.empty(rows, columns, dtype=dtype, device="cuda").uniform_(-4, 4)
    if name == "uniform":
        return lambda: x.uniform_()
    if name == "add":
        y, total = x.clone(), torch.empty_like(x)
        return lambda: torch.add(x, y, out=total)
    weight = torch.empty_like(x[0]).uniform_(0.5, 2)
    bias = torch.empty_like(x[0]).uniform_(-1, 1)
    if name == "bias_gelu":
        other = torch.empty_like(x).uniform_(-1, 1)
        return lambda: torch.nn.functional.gelu(x @ other + bias, approximate="tanh")
    functions = {
        "softmax": lambda x: torch.softmax(x, -1),
        "layernorm": lambda x: torch.nn.functional.layer_norm(x, (columns,), weight, bias),
        "rmsnorm": lambda x: torch.nn.functional.rms_norm(x, (columns,), weight, 1e-5),
    }
    torch.compiler.reset()
    compiled = torch.compile(functions[name], dynamic=False)
    return lambda: compiled(x)


def main() -> None:
    run: Callable[[], object] = int
    for words in map(str.split, sys.stdin):
        if words[0] == "model":
            run = importlib.import_module("model_peers").prepare(words[1], words[2], *map(int, words[3:]))
        elif len(words) > 1:
            run = prepare(words[0], words[1], int(words[2]), int(words[3]))
        for _ in range(int(words[0]) if len(words) == 1 else 1):
            run()
        torch.cuda.synchronize()
        print("done", flush=True)


if __name__ == "__main__":
    main()
