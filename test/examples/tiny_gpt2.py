"""A tiny GPT-2 with random weights: its folder, and what it computes in f64."""

import json
import struct

import numpy as np

WIDTH, HEADS, LAYERS, POSITIONS = 128, 2, 2, 64

SHOWN = [*range(33, 127), *range(161, 173), *range(174, 256)]
LETTERS = {byte: chr(byte) for byte in SHOWN}
LETTERS |= {byte: chr(256 + i) for i, byte in enumerate(sorted(set(range(256)) - set(SHOWN)))}

MERGES = [(b"a", b"a"), (b"h", b"e"), (b" ", b"t"), (b" t", b"he"), (b"aa", b"aa"), (b"\xc3", b"\xa9"), (b"e", b"1")]
MERGES += [(b"'", b"s"), (b"'s", b"o"), (b" ", b" "), (b"f", b"\xc3\xa9"), (b"\xc3\xa9", b"!")]
PIECES = [bytes([byte]) for byte in range(256)] + [left + right for left, right in MERGES] + [b"<|endoftext|>"]
END = len(PIECES) - 1

CONFIG = {
    "model_type": "gpt2",
    "n_embd": WIDTH,
    "n_head": HEADS,
    "n_layer": LAYERS,
    "n_positions": POSITIONS,
    "n_inner": None,
    "vocab_size": len(PIECES),
    "bos_token_id": END,
    "eos_token_id": len(PIECES),
}


def spell(piece):
    return "".join(LETTERS[byte] for byte in piece)


def make_weights():
    """Each is a multiple of 1/256 with at most 8 bits, so that f16 and bf16 hold it exactly."""
    shapes = {"wte.weight": (len(PIECES), WIDTH), "wpe.weight": (POSITIONS, WIDTH)}
    linear = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    norms = ["ln_f"] + [f"h.{i}.ln_{j}" for i in range(LAYERS) for j in (1, 2)]
    for i in range(LAYERS):
        for name, (inputs, results) in linear.items():
            shapes |= {
                f"h.{i}.{name}.weight": (inputs * WIDTH, results * WIDTH),
                f"h.{i}.{name}.bias": (results * WIDTH,),
            }
    shapes |= {f"{name}.{part}": (WIDTH,) for name in norms for part in ("weight", "bias")}
    random = np.random.default_rng(7)
    weights = {name: random.integers(-50, 51, shape) / 256 for name, shape in shapes.items()}
    return weights | {f"{name}.weight": weights[f"{name}.weight"] + 0.75 for name in norms}


def safetensors(weights, dtype="F32", prefix=""):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        single = values.astype("<f4")
        stored = {"F16": values.astype("<f2"), "BF16": (single.view("<u4") >> 16).astype("<u2")}.get(dtype, single)
        header[prefix + name] = {
            "dtype": dtype,
            "shape": values.shape,
            "data_offsets": [len(data), len(data) + stored.nbytes],
        }
        data += stored.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def as_json(value):
    return json.dumps(value, ensure_ascii=False).encode()


VOCABULARY = {spell(piece): token for token, piece in enumerate(PIECES)}
MERGE_LINES = [f"{spell(left)} {spell(right)}" for left, right in MERGES]


def tokenizer(merges):
    return as_json(
        {
            "added_tokens": [{"id": END, "content": "<|endoftext|>"}],
            "normalizer": None,
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
            "model": {"vocab": VOCABULARY, "merges": merges},
        }
    )


def logits(weights, tokens):
    """For each position."""

    def norm(x, name):
        x = x - x.mean(axis=1, keepdims=True)
        return x / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    count = len(tokens)
    x = weights["wte.weight"][tokens] + weights["wpe.weight"][:count]
    for layer in (f"h.{i}" for i in range(LAYERS)):
        parts = linear(norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn")
        query, key, value = parts.reshape(count, 3, HEADS, 64).transpose(1, 2, 0, 3)
        shares = np.tril(np.exp(query @ key.transpose(0, 2, 1) / 8))
        mixed = shares / shares.sum(axis=2, keepdims=True) @ value
        x = x + linear(mixed.transpose(1, 0, 2).reshape(count, WIDTH), f"{layer}.attn.c_proj")
        inner = linear(norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        inner = inner * (1 + np.tanh(np.sqrt(2 / np.pi) * (inner + 0.044715 * inner**3))) / 2
        x = x + linear(inner, f"{layer}.mlp.c_proj")
    return norm(x, "ln_f") @ weights.get("lm_head.weight", weights["wte.weight"]).T
