"""Times the llm example on a GPU, beside a device copy and `transformers` with a static cache under torch.compile.

usage: speed.py LLM [1b | 8b | 8b-q4_0]...

The models have the shapes of Llama 3.2 1B and Llama 3.1 8B, and random weights. The peer has bf16 for all three.
"""

import functools
import importlib
import math
import os
import pathlib
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

torch = importlib.import_module("torch")
transformers = importlib.import_module("transformers")

VOCABULARY, HEADS, KEY_HEADS = 128_256, 32, 8
PROMPT, TOKENS = 16, 256
GGUF_F32, GGUF_Q4_0, GGUF_BF16 = 0, 2, 30


class Shape(NamedTuple):
    width: int
    inner: int
    layers: int
    is_tied: bool


SMALL, LARGE = Shape(2048, 8192, 16, True), Shape(4096, 14336, 32, False)
MODELS = {"1b": (SMALL, GGUF_BF16), "8b": (LARGE, GGUF_BF16), "8b-q4_0": (LARGE, GGUF_Q4_0)}


def text(words: str) -> bytes:
    return struct.pack("<Q", len(words.encode())) + words.encode()


def field(value: int | float | str | list[str] | list[int]) -> bytes:
    if isinstance(value, list):
        items = [field(item) for item in value]
        return struct.pack("<I", 9) + items[0][:4] + struct.pack("<Q", len(items)) + b"".join(x[4:] for x in items)
    if isinstance(value, str):
        return struct.pack("<I", 8) + text(value)
    return struct.pack("<Ii", 5, value) if isinstance(value, int) else struct.pack("<If", 6, value)


def random_weights(kind: int, count: int) -> bytes:
    source = np.random.default_rng(0)
    if kind == GGUF_BF16:
        return (source.standard_normal(count, np.float32) * 0.02).view("<u2")[1::2].tobytes()
    blocks = source.integers(0, 256, (count // 32, 18), np.uint8)
    blocks[:, :2] = source.choice([-0.004, 0.004], (len(blocks), 1)).astype("<f2").view(np.uint8)
    return blocks.tobytes()


def write_model(path: pathlib.Path, shape: Shape, kind: int) -> float:
    """Gives the bytes that a step reads. In the file all matrices share theirs, and on the device each has its own."""
    width, inner, cached = shape.width, shape.inner, shape.width // HEADS * KEY_HEADS
    letters = sorted(importlib.import_module("tokenizers").pre_tokenizers.ByteLevel.alphabet())
    metadata: dict[str, Any] = {
        "general.architecture": "llama",
        "llama.embedding_length": width,
        "llama.feed_forward_length": inner,
        "llama.attention.head_count": HEADS,
        "llama.attention.head_count_kv": KEY_HEADS,
        "llama.block_count": shape.layers,
        "llama.context_length": 8192,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": letters + [f"w{i}" for i in range(VOCABULARY - len(letters))],
        "tokenizer.ggml.token_type": [1] * VOCABULARY,
        "tokenizer.ggml.merges": ["w 0"],
    }
    layer = {"attn_norm": [width], "ffn_norm": [width], "attn_q": [width, width], "attn_output": [width, width]}
    layer |= {"attn_k": [width, cached], "attn_v": [width, cached], "ffn_down": [inner, width]}
    layer |= {"ffn_gate": [width, inner], "ffn_up": [width, inner]}
    tensors = {f"blk.{i}.{name}": extents for i in range(shape.layers) for name, extents in layer.items()}
    tensors |= {"output_norm": [width], "token_embd" if shape.is_tied else "output": [width, VOCABULARY]}
    weights = sum(math.prod(extents) for extents in tensors.values() if len(extents) == 2)
    tensors["token_embd"] = [width, VOCABULARY]

    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    header += b"".join(text(key) + field(value) for key, value in metadata.items())
    for name, extents in tensors.items():
        place = (kind, 4 * width) if len(extents) == 2 else (GGUF_F32, 0)
        header += text(name + ".weight") + struct.pack(f"<I{len(extents)}QIQ", len(extents), *extents, *place)
    rows = random_weights(kind, width * VOCABULARY // 16)
    path.write_bytes(header + bytes(-len(header) % 32) + np.ones(width, "<f4").tobytes() + rows * 16)
    return weights * len(rows) / (width * VOCABULARY // 16)


def per_second(work: Callable[[], object], count: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        work()
    torch.cuda.synchronize()
    return count / (time.perf_counter() - start)


def copy_rate() -> float:
    source, destination = torch.rand(2, 1 << 28, device="cuda")
    return 2.0**31 * statistics.median(per_second(lambda: destination.copy_(source), 50) for _ in range(5))


@functools.cache
def peer_rate(shape: Shape, sequences: int) -> float:
    """Unlike `generate`, and the example, it never waits for a token."""
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY,
        hidden_size=shape.width,
        intermediate_size=shape.inner,
        num_hidden_layers=shape.layers,
        num_attention_heads=HEADS,
        num_key_value_heads=KEY_HEADS,
        tie_word_embeddings=shape.is_tied,
    )
    with torch.device("cuda"), torch.no_grad():
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
        cache = transformers.StaticCache(config=config, max_cache_len=PROMPT + TOKENS)
        tokens = torch.randint(VOCABULARY, (sequences, PROMPT))

        def step(given: Any) -> Any:
            return model(given, past_key_values=cache, use_cache=True).logits[:, -1:].argmax(-1)

        tokens = step(tokens)
    torch.compiler.reset()
    compiled = torch.compile(step, mode="reduce-overhead", fullgraph=True)
    with torch.no_grad():
        per_second(lambda: tokens.copy_(compiled(tokens)), 16)
        return sequences * per_second(lambda: tokens.copy_(compiled(tokens)), TOKENS - 16)


def own_rate(program: str, path: pathlib.Path, sequences: int, backend: str) -> float:
    prompts = [f"{i:0{PROMPT}}" for i in range(sequences)]
    command = [program, "--precision=bf16", "--template=none", f"--tokens={TOKENS}", str(path), *prompts]
    environment = os.environ | {"CUBEX_DEVICE": backend}
    said = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment).stderr
    found = re.search(r"(\S+) a second", said)
    return float(found[1]) if found else sys.exit(said)


def main(program: str, names: list[str]) -> None:
    copied = copy_rate()
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            path = pathlib.Path(scratch, "model.gguf")
            read = write_model(path, *MODELS[name])
            for sequences in (1, 32):
                own, peer = own_rate(program, path, sequences, "cuda"), peer_rate(MODELS[name][0], sequences)
                print(
                    f"{name}, {sequences} at once: {own:.0f} tokens a second, {own / sequences * read / copied:.2f}",
                    f"of a copy's {copied / 1e9:.0f} GB/s, and {own / peer:.2f} of transformers' {peer:.0f}",
                )
            cold, warm = (own_rate(program, path, 1, "vulkan") for _ in range(2))
            print(f"{name} on Vulkan: {warm:.0f} tokens a second, and {cold:.0f} in its first run")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(MODELS):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:] or list(MODELS))
