"""usage: llm_test.py LLM BACKEND..."""

import importlib.util
import pathlib
import sys
import tempfile

import numpy as np
import tiny_llama as tiny
from cases import devices, finish, skip, verdict
from programs import run
from tiny_gpt2 import as_json, safetensors

PROGRAM, *BACKENDS = sys.argv[1:]
QUICK = "cpu" if "cpu" in BACKENDS else BACKENDS[-1]
SCRATCH = tempfile.TemporaryDirectory(prefix="cubex é ")
WEIGHTS = tiny.make_weights()
FILES = tiny.folder_files(WEIGHTS)
KINDS = {"attn_v": "Q6_K", "ffn_down": "Q8_0", "attn_output": "MXFP4", "token_embd": "Q4_0"}
TENSORS, DEQUANTISED = tiny.quantised_model(lambda name: KINDS.get(name.split(".")[-1], "Q4_K"))


def folder(changes=None):
    made = pathlib.Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for name, contents in (FILES | (changes or {})).items():
        if contents is not None:
            (made / name).write_bytes(contents)
    return made


def config(**changes):
    return {"config.json": as_json(tiny.CONFIG | changes)}


def gguf(metadata=None, tensors=None, cut=None):
    contents = tiny.gguf(tiny.METADATA | (metadata or {}), TENSORS | (tensors or {}))
    return folder({"model.gguf": contents[:cut]}) / "model.gguf"


def generate(backend, model, prompts, count, *options, typed=b""):
    """Gives the text, each answer's tokens with its prompt, and all their logits."""
    ids, logits = (pathlib.Path(SCRATCH.name) / name for name in ("ids", "logits"))
    command = ["--ids", ids, "--logits", logits, f"--tokens={count}", *options, "--", model, *prompts]
    status, text, errors = run(backend, PROGRAM, *command, typed=typed)
    assert status == 0, errors
    answers = [[int(token) for token in line.split()] for line in ids.read_text().splitlines()]
    return text, answers, np.fromfile(logits, np.float32).reshape(-1, len(tiny.PIECES))


def spelled(tokens):
    return b"".join(tiny.PIECES[token] for token in tokens)


def agrees(backend, model, prompts, count, *options, weights=WEIGHTS, error=2e-4, typed=b"", **changes):
    text, answers, logits = generate(backend, model, prompts, count, *options, typed=typed)
    expected = np.concatenate([tiny.logits(weights, one[:-1], **changes)[-count:] for one in answers])
    made = [token for one in answers for token in one[-count:]]
    printed = (b"\n\n" if prompts else b"\n").join(spelled(one[-count:]) for one in answers) + b"\n"
    return np.abs(logits - expected).max() < error and made == list(logits.argmax(axis=1)) and text == printed


def check_model():
    for backend in devices(BACKENDS, "the logits and the tokens are those of f64"):
        prompts, count = (
            (["a", "the café"], 2) if backend == "sim" else (["a", "x" * 650, "the café", "xx1", "b" * 17], 18)
        )
        verdict(f"a batch agrees with f64 on {backend}", agrees(backend, folder(), prompts, count, "--batch=3"))
        found = agrees(backend, gguf(), prompts[::-2], count, weights=DEQUANTISED)
        verdict(f"so do quantised weights on {backend}", found)
        found = agrees(backend, folder(), prompts[-1:], count, "--precision=bf16", error=0.15)
        verdict(f"and roughly, in bf16 on {backend}", found)

    verdict("a chat keeps its turns", agrees(QUICK, folder(), [], 4, typed=b"one\r\n\ntwo\nthree"))
    verdict("a window hides old keys", agrees(QUICK, folder(config(sliding_window=9)), ["x" * 30], 4, window=9))
    rope = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    turns = 64 * tiny.BASE ** (-np.arange(32) / 32) / (2 * np.pi)
    kept = np.clip((turns - 1) / 3, 0, 1)
    slowed = 1 / (kept + (1 - kept) / 8)
    model = folder(config(rope_scaling=rope | {"original_max_position_embeddings": 64}))
    verdict("long waves may be slowed", agrees(QUICK, model, ["x" * 30], 4, slowed=slowed))
    model = gguf(tensors={"rope_freqs.weight": (0, (32,), slowed.astype("<f4").tobytes())})
    verdict("in GGUF too", agrees(QUICK, model, ["x" * 30], 4, weights=DEQUANTISED, slowed=slowed))

    head = {"lm_head.weight": WEIGHTS["model.embed_tokens.weight"][::-1]}
    index = {"weight_map": dict.fromkeys(WEIGHTS, "a.safetensors") | {"lm_head.weight": "b.safetensors"}}
    shards = {"a.safetensors": safetensors(WEIGHTS), "b.safetensors": safetensors(head, "F16")}
    shards |= {"model.safetensors": None, "model.safetensors.index.json": as_json(index)}
    model = folder(config(tie_word_embeddings=False) | shards)
    verdict("a model may lie in several files, with a head", agrees(QUICK, model, ["hello"], 4, weights=WEIGHTS | head))

    _, (whole, other), _ = generate(QUICK, folder(), ["hello", "b"], 9)
    _, cut, _ = generate(QUICK, folder(config(eos_token_id=[999, whole[-9]])), ["hello", "b"], 9)
    verdict("the last token ends only its own answer", cut[0] == whole[:-8] and cut[1] == other[: len(cut[1])])
    ids = pathlib.Path(SCRATCH.name) / "ahead"
    model = folder(config(eos_token_id=[999, whole[-6]]))
    for backend in devices([one for one in BACKENDS if one != "sim"], "steps may run ahead of the host"):
        for prompts, typed in ((["hello", "b", "hello", "x" * 600, "c"], b""), ([], b"hello\nb\nhello")):
            text, answers, _ = generate(backend, model, prompts, 9, "--batch=2", typed=typed)
            ahead = run(backend, PROGRAM, "--ids", ids, "--tokens=9", "--batch=2", model, *prompts, typed=typed)
            same = ahead[:2] == (0, text) and ids.read_text().split() == [str(x) for one in answers for x in one]
            verdict(f"with no --logits steps run ahead, to the same {len(answers)} answers, on {backend}", same)
    runs = [
        generate(QUICK, folder(), ["a", "a", "b"], 9, "--temperature=3", "--top-p=0.9", *options)[1]
        for options in (["--batch=1"], ["--batch=3"], ["--seed=1"])
    ]
    verdict("a seed fixes the samples, in any batch", runs[0] == runs[1] != runs[2] and runs[0][0] != runs[0][1])


def check_formats():
    name = "the tests decode blocks as the gguf package does"
    if importlib.util.find_spec("gguf") is None:
        return skip(name, "that package is not installed")
    package = importlib.import_module("gguf")
    for kind in tiny.TYPES:
        blocks = tiny.random_blocks(kind, (8, 256), 1)
        theirs = package.dequantize(blocks, package.GGMLQuantizationType[kind])
        verdict(f"{name}: {kind}", np.allclose(tiny.dequantised(kind, blocks), theirs, 1e-6, 1e-8))


def check_chat():
    def prompt_of(model, *options):
        return generate(QUICK, model, ["the 12<|im_end|>"], 1, *options)[1][0][:-1]

    templated = folder({"tokenizer_config.json": as_json({"chat_template": tiny.TEMPLATE})})
    chatml = (
        b"<|im_start|>system\nBe brief<|im_end|>\n<|im_start|>user\nthe 12<|im_end|><|im_end|>\n<|im_start|>assistant\n"
    )
    tokens = prompt_of(templated)
    verdict("a ChatML template is followed", spelled(tokens), chatml)
    verdict("what a user types is never special", tokens.count(tiny.PIECES.index(b"<|im_end|>")), 2)
    verdict("GGUF gives the same tokens", prompt_of(gguf({"tokenizer.chat_template": tiny.TEMPLATE})), tokens)

    opening = {"type": "Sequence", "processors": [{"single": [{"SpecialToken": {"id": "<s>"}}]}]}
    changes = {"chat_template.jinja": b"<|start_header_id|>"}
    changes["tokenizer.json"] = as_json(tiny.TOKENIZER | {"post_processor": opening})
    turns = [("system", "Hi<|eot_id|>"), ("user", "the 12<|im_end|><|eot_id|>"), ("assistant", "")]
    llama = "<s>" + "".join(f"<|start_header_id|>{role}<|end_header_id|>\n\n{text}" for role, text in turns)
    verdict("and so is Llama 3's", spelled(prompt_of(folder(changes), "--system=Hi")), llama.encode())


def check_refusals():
    def in_folder(changes, name, words):
        return folder(changes), name, words

    def with_tensor(name, *stored):
        return gguf(tensors={f"{name}.weight": stored})

    sentencepiece = as_json(tiny.TOKENIZER | {"normalizer": {"type": "Prepend"}})
    mistakes = [in_folder({name: None}, name, "No such file") for name in FILES]
    mistakes += [
        in_folder({"model.safetensors": FILES["model.safetensors"][:-1]}, "model.safetensors", "cut short"),
        in_folder(config(model_type="gpt2"), "config.json", '"gpt2"'),
        in_folder(config(hidden_size=2**24, head_dim=64), "model.safetensors", "its shape is [274,256]"),
        in_folder(
            config(num_hidden_layers=2**24), "model.safetensors", "layers.2.input_layernorm.weight: it is missing"
        ),
        in_folder(config(num_hidden_layers=1), "model.safetensors", "a Llama of 1 layers has no use"),
        in_folder(config(num_key_value_heads=3), "config.json", "must be a multiple of"),
        in_folder(config(rope_scaling={"rope_type": "yarn"}), "config.json", '"yarn"'),
        in_folder({"tokenizer.json": sentencepiece}, "tokenizer.json", "not byte-level"),
        (folder() / "absent.gguf", "", "No such file"),
        (folder() / "config.json", "", "neither a folder nor a GGUF file"),
        (gguf({"general.architecture": "mamba"}), "", '"mamba"'),
        (gguf({"tokenizer.ggml.pre": "qwen2"}), "", '"qwen2"'),
        (gguf({"llama.block_count": -1}), "", "must be a whole number"),
        (with_tensor("blk.0.attn_q", 13, (256, 256), b""), "", "its type is Q5_K"),
        (with_tensor("blk.0.attn_q", 2, (2**40, 2**40), b""), "", "its shape is"),
        (with_tensor("blk.0.attn_q", 12, (256, 32), b""), "", "not whole blocks of q4_k"),
        (with_tensor("blk.0.ffn_gate_inp", 0, (1,), b"four"), "", "no use for it"),
    ]
    mistakes += [(gguf(cut=size), "", "cut short") for size in (0, 6, 30, 3000, -33)]
    for model, name, words in mistakes:
        status, output, errors = run(QUICK, PROGRAM, model, "hello", timeout=20)
        is_named = errors.startswith(f"{model / name}: ") and words in errors
        verdict(f"{(model / name).name} is named: {words}", (status, output, is_named or errors), (1, b"", True))

    for arguments, words in [
        (["a", "x" * 700], "prompt 2 has 700 tokens, which leaves no room in the model's 700"),
        (["--context=5", "xxxxx"], "the --context of 5"),
        ([""], "prompt 1 is empty"),
        ([b"caf\xe9"], "UTF-8"),
        (["--template=alpaca", "a"], "--template takes"),
        (["--top-p=2", "a"], "--top-p takes"),
    ]:
        status, _, errors = run(QUICK, PROGRAM, folder(), *arguments, timeout=20)
        verdict(f"a request is refused: {words}", (status, words in errors or errors), (1, True))


check_model()
check_formats()
check_chat()
check_refusals()
finish()
