"""A tiny Llama with random weights: its folder, its GGUF files, and what it computes in f64."""

import struct

import numpy as np
import tiny_gpt2
from tiny_gpt2 import as_json, safetensors, spell

WIDTH, INNER, HEADS, KEY_HEADS, SIZE, LAYERS, POSITIONS, BASE = 256, 256, 4, 2, 64, 2, 700, 5000
SPECIAL = [b"<|im_start|>", b"<|im_end|>", b"<|start_header_id|>", b"<|end_header_id|>", b"<|eot_id|>", b"<s>"]
PIECES = tiny_gpt2.PIECES[:-1] + SPECIAL
TEMPLATE = "{{ '<|im_start|>system\nBe brief<|im_end|>\n' }}{% for message in messages %}"

CONFIG = {
    "model_type": "llama",
    "hidden_size": WIDTH,
    "intermediate_size": INNER,
    "num_attention_heads": HEADS,
    "num_key_value_heads": KEY_HEADS,
    "num_hidden_layers": LAYERS,
    "max_position_embeddings": POSITIONS,
    "vocab_size": len(PIECES),
    "rms_norm_eps": 1e-5,
    "rope_theta": BASE,
    "tie_word_embeddings": True,
}
TOKENIZER = {
    "added_tokens": [{"id": PIECES.index(piece), "content": piece.decode()} for piece in SPECIAL],
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}],
    },
    "model": {"vocab": {spell(piece): i for i, piece in enumerate(PIECES)}, "merges": tiny_gpt2.MERGE_LINES},
}
METADATA = {
    "general.architecture": "llama",
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": INNER,
    "llama.attention.head_count": HEADS,
    "llama.attention.head_count_kv": KEY_HEADS,
    "llama.block_count": LAYERS,
    "llama.context_length": POSITIONS,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "llama.rope.freq_base": float(BASE),
    "tokenizer.ggml.model": "gpt2",
    "tokenizer.ggml.pre": "smollm",
    "tokenizer.ggml.tokens": [spell(piece) for piece in PIECES],
    "tokenizer.ggml.token_type": [3 if piece in SPECIAL else 1 for piece in PIECES],
    "tokenizer.ggml.merges": tiny_gpt2.MERGE_LINES,
}

# A tensor's name in a folder, its name in GGUF, and its shape.
PARTS = [
    ("input_layernorm", "attn_norm", (WIDTH,)),
    ("self_attn.q_proj", "attn_q", (HEADS * SIZE, WIDTH)),
    ("self_attn.k_proj", "attn_k", (KEY_HEADS * SIZE, WIDTH)),
    ("self_attn.v_proj", "attn_v", (KEY_HEADS * SIZE, WIDTH)),
    ("self_attn.o_proj", "attn_output", (WIDTH, HEADS * SIZE)),
    ("post_attention_layernorm", "ffn_norm", (WIDTH,)),
    ("mlp.gate_proj", "ffn_gate", (INNER, WIDTH)),
    ("mlp.up_proj", "ffn_up", (INNER, WIDTH)),
    ("mlp.down_proj", "ffn_down", (WIDTH, INNER)),
]
TENSORS = [("model.embed_tokens", "token_embd", (len(PIECES), WIDTH)), ("model.norm", "output_norm", (WIDTH,))]
TENSORS += [
    (f"model.layers.{i}.{own}", f"blk.{i}.{other}", shape) for i in range(LAYERS) for own, other, shape in PARTS
]

# GGUF's number for each type, the weights and the bytes of a block, and where it has an f16 of what size.
TYPES = {
    "Q4_0": (2, 32, 18, {0: 2e-2}),
    "Q8_0": (8, 32, 34, {0: 1e-3}),
    "Q4_K": (12, 256, 144, {0: 3e-4, 2: 2e-3}),
    "Q6_K": (14, 256, 210, {208: 5e-5}),
    "MXFP4": (39, 32, 17, {}),
}


def make_weights():
    """f16 and bf16 hold each exactly."""
    random = np.random.default_rng(3)
    return {f"{name}.weight": random.integers(-15, 16, shape) / 128 + (len(shape) == 1) for name, _, shape in TENSORS}


def folder_files(weights):
    return {
        "config.json": as_json(CONFIG),
        "model.safetensors": safetensors(weights, "BF16"),
        "tokenizer.json": as_json(TOKENIZER),
    }


def random_blocks(kind, shape, seed):
    _, weights, size, scales = TYPES[kind]
    random = np.random.default_rng(seed)
    blocks = random.integers(0, 256, (shape[0] * shape[1] // weights, size), np.uint8)
    for at, most in scales.items():
        blocks[:, at : at + 2] = random.uniform(most / 2, most, (len(blocks), 1)).astype("<f2").view(np.uint8)
    if kind == "MXFP4":
        blocks[:, 0] = random.integers(120, 123, len(blocks))
    return blocks


def dequantised(kind, blocks):
    def half(at):
        return blocks[:, at : at + 2].copy().view("<f2").astype(float)

    def fields(first, end, run, bits):
        """The low fields of each run of bytes come before its higher ones."""
        runs = blocks[:, first:end].reshape(len(blocks), -1, 1, run).astype(int)
        return (runs >> np.arange(0, 8, bits)[:, None] & 2**bits - 1).reshape(len(blocks), -1)

    if kind == "Q4_0":
        return half(0) * (fields(2, 18, 16, 4) - 8)
    if kind == "Q8_0":
        return half(0) * blocks[:, 2:].view(np.int8)
    if kind == "MXFP4":
        sizes = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        return np.append(sizes, -sizes)[fields(1, 17, 16, 4)] * 2.0 ** (blocks[:, :1].astype(int) - 127)
    if kind == "Q6_K":
        codes = fields(0, 128, 64, 4) + 16 * fields(128, 192, 32, 2) - 32
        return half(208) * blocks[:, 192:208].view(np.int8).repeat(16, axis=1) * codes
    scales, minima = (
        np.hstack([own & 63, blocks[:, 12:16] >> shift & 15 | own >> 6 << 4]).repeat(32, axis=1)
        for own, shift in ((blocks[:, 4:8], 0), (blocks[:, 8:12], 4))
    )
    return half(0) * scales * fields(16, 144, 32, 4) - half(2) * minima


def typed(value):
    if isinstance(value, list):
        items = [typed(item) for item in value]
        return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(data for _, data in items)
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    kind, form = {bool: (7, "?"), float: (6, "<f"), int: (5, "<i")}[type(value)]
    return kind, struct.pack(form, value)


def gguf(metadata, tensors):
    """Each tensor is its type's number, its shape and its bytes."""
    header, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), b""
    for key, value in metadata.items():
        header += typed(key)[1] + struct.pack("<I", typed(value)[0]) + typed(value)[1]
    for name, (kind, shape, stored) in tensors.items():
        header += typed(name)[1] + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape[::-1], kind, len(data))
        data += stored + bytes(-len(stored) % 32)
    return header + bytes(-len(header) % 32) + data


def quantised_model(kind_of):
    """The tensors of a GGUF file, whose matrices have the types `kind_of(name)`, and the weights they stand for."""
    weights, tensors = make_weights(), {}
    for seed, (own, other, shape) in enumerate(TENSORS):
        if len(shape) == 1:
            tensors[f"{other}.weight"] = 0, shape, weights[f"{own}.weight"].astype("<f4").tobytes()
            continue
        kind = kind_of(other)
        blocks = random_blocks(kind, shape, seed)
        tensors[f"{other}.weight"] = TYPES[kind][0], shape, blocks.tobytes()
        values = dequantised(kind, blocks).reshape(shape)
        # In GGUF the two rows that turn together are neighbours.
        if other.endswith(("attn_q", "attn_k")):
            values = values.reshape(-1, SIZE // 2, 2, WIDTH).swapaxes(1, 2).reshape(shape)
        weights[f"{own}.weight"] = values
    return tensors, weights


def logits(weights, tokens, window=POSITIONS, slowed=1):
    """For each position."""

    def norm(x, name):
        return x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-5) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T

    def heads(x, turns):
        x = x.reshape(count, -1, SIZE).swapaxes(0, 1)
        if turns:
            turned = (x[..., : SIZE // 2] + 1j * x[..., SIZE // 2 :]) * np.exp(1j * angles)
            x = np.concatenate([turned.real, turned.imag], axis=2)
        return x.repeat(HEADS // len(x), axis=0)

    count = len(tokens)
    angles = np.arange(count)[:, None] * BASE ** (-np.arange(0, SIZE, 2) / SIZE) / slowed
    x = weights["model.embed_tokens.weight"][tokens]
    for layer in (f"model.layers.{i}." for i in range(LAYERS)):
        normed = norm(x, layer + "input_layernorm")
        query, key, value = (heads(linear(normed, f"{layer}self_attn.{one}_proj"), one != "v") for one in "qkv")
        shares = np.triu(np.tril(np.exp(query @ key.swapaxes(1, 2) / 8)), 1 - window)
        mixed = shares / shares.sum(axis=2, keepdims=True) @ value
        x = x + linear(mixed.swapaxes(0, 1).reshape(count, -1), layer + "self_attn.o_proj")
        normed = norm(x, layer + "post_attention_layernorm")
        gate = linear(normed, layer + "mlp.gate_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * linear(normed, layer + "mlp.up_proj"), layer + "mlp.down_proj")
    return norm(x, "model.norm") @ weights.get("lm_head.weight", weights["model.embed_tokens.weight"]).T
