"""usage: gpt2_test.py GPT2 BACKEND..."""

import pathlib
import sys
import tempfile

import numpy as np
import tiny_gpt2 as tiny
from cases import devices, finish, verdict
from programs import output_of, run

PROGRAM, *BACKENDS = sys.argv[1:]
QUICK = "cpu" if "cpu" in BACKENDS else BACKENDS[-1]
SCRATCH = tempfile.TemporaryDirectory(prefix="cubex é ")
WEIGHTS = tiny.make_weights()
FILES = {
    "config.json": tiny.as_json(tiny.CONFIG),
    "model.safetensors": tiny.safetensors(WEIGHTS),
    "tokenizer.json": tiny.tokenizer(tiny.MERGE_LINES),
}
OLDER_TOKENIZER = {
    "tokenizer.json": None,
    "vocab.json": tiny.as_json(tiny.VOCABULARY),
    "merges.txt": "\n".join(["#version: 0.2", *tiny.MERGE_LINES, ""]).encode(),
}


def folder(changes=None):
    made = pathlib.Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for name, contents in (FILES | (changes or {})).items():
        if contents is not None:
            (made / name).write_bytes(contents)
    return made


def config(**changes):
    return {"config.json": tiny.as_json(tiny.CONFIG | changes)}


def generate(backend, model, prompt, count, *options):
    """Gives the text, the prompt's tokens, the new tokens and their logits."""
    files = ["--ids", model / "ids", "--logits", model / "logits"]
    text = output_of(backend, PROGRAM, *files, f"--tokens={count}", *options, "--", model, prompt)
    logits = np.fromfile(model / "logits", np.float32).reshape(-1, len(tiny.PIECES))
    tokens = [int(line) for line in (model / "ids").read_text().split()]
    return text, tokens[: -len(logits)], tokens[-len(logits) :], logits


def agrees(backend, model, prompt, count, weights=WEIGHTS):
    text, given, made, logits = generate(backend, model, prompt, count)
    expected = tiny.logits(weights, given + made[:-1])[len(given) - 1 :]
    spelled = prompt.encode() + b"".join(tiny.PIECES[token] for token in made) + b"\n"
    return np.abs(logits - expected).max() < 1e-4 and made == list(expected.argmax(axis=1)) and text == spelled


def check_model():
    for backend in devices(BACKENDS, "the logits and the tokens are those of f64"):
        cases = [("the café's 日本語 🙂", 3)] + ([] if backend == "sim" else [("", 63), ("ab", 5), ("x" * 63, 1)])
        for prompt, count in cases:
            name = f"{count} tokens after {len(prompt)} characters are those of f64 on {backend}"
            verdict(name, agrees(backend, folder(), prompt, count))

    for dtype in ("F16", "BF16"):
        saved = folder({"model.safetensors": tiny.safetensors(WEIGHTS, dtype, "transformer.")})
        verdict(f"a model may be saved with its head, in {dtype}", agrees(QUICK, saved, "hello", 4))
    untied = WEIGHTS | {"lm_head.weight": WEIGHTS["wte.weight"][::-1]}
    saved = folder(config(tie_word_embeddings=False) | {"model.safetensors": tiny.safetensors(untied)})
    verdict("a head may have weights of its own", agrees(QUICK, saved, "hello", 4, untied))

    _, _, made, _ = generate(QUICK, folder(), "hello", 9)
    text, _, cut, _ = generate(QUICK, folder(config(eos_token_id=made[0])), "hello", 9)
    verdict("the last token ends the text", (text, cut), (b"hello\n", made[:1]))


def check_sampling():
    runs = [generate(QUICK, folder(), "", 63, "--temperature=0.7", f"--seed={seed}") for seed in (1, 1, 2, 3, 4, 5)]
    verdict("a seed fixes a sample", [runs[0][2] == run[2] for run in runs[1:3]], [True, False])
    # The surprise of true samples is the entropy, give or take its spread.
    scores = np.concatenate([run[3] for run in runs[1:]]).astype(np.float64) / 0.7
    surprise = np.log(np.exp(scores).sum(axis=1, keepdims=True)) - scores
    entropy = (np.exp(-surprise) * surprise).sum(axis=1)
    spread = np.sqrt(((np.exp(-surprise) * surprise**2).sum(axis=1) - entropy**2).sum())
    found = surprise[np.arange(len(scores)), np.concatenate([run[2] for run in runs[1:]])]
    verdict("samples follow the softmax", abs(found.sum() - entropy.sum()) < 4 * spread)


def check_tokenizer():
    windows = OLDER_TOKENIZER | {
        "merges.txt": b"\xef\xbb\xbf" + OLDER_TOKENIZER["merges.txt"].replace(b"\n", b"\r\n \r\n")
    }
    forms = {
        "tokenizer.json": {},
        "tokenizer.json with pairs": {"tokenizer.json": tiny.tokenizer([line.split() for line in tiny.MERGE_LINES])},
        "vocab.json and merges.txt": OLDER_TOKENIZER,
        "those as Windows saves them": windows,
    }
    # Merges stay within a word, and go from the left.
    prompt = "--aaaaaaa the1'so fé!   the<|endoftext|>  "
    pieces = ["-", "-", "aaaa", "aa", "a", " the", "1", "'s", "o", " ", "fé", "!", "  ", " the", "<|endoftext|>", "  "]
    for name, files in forms.items():
        _, given, _, _ = generate(QUICK, folder(files), prompt, 1)
        verdict(f"a text is cut by {name}", [tiny.PIECES[token].decode() for token in given], pieces)


def check_refusals():
    weights = FILES["model.safetensors"]
    merges = OLDER_TOKENIZER["merges.txt"]
    lacking = {name: values for name, values in WEIGHTS.items() if name != "h.1.ln_2.bias"}
    mistakes = [({name: None}, name, "No such file") for name in FILES]
    mistakes += [
        ({name: FILES[name][:40]}, name, "unexpected end|missing closing") for name in ("config.json", "tokenizer.json")
    ]
    mistakes += [({"model.safetensors": weights[:size]}, "model.safetensors", "cut short") for size in (0, 5, 100, -1)]
    mistakes += [
        ({"model.safetensors": b"version https://git-lfs.github.com/spec/v1\n"}, "model.safetensors", "git lfs pull"),
        ({"model.safetensors": tiny.safetensors(lacking)}, "model.safetensors", "h.1.ln_2.bias: it is missing"),
        ({"model.safetensors": tiny.safetensors(WEIGHTS, "I32")}, "model.safetensors", "its type is I32"),
        (config(n_embd=192, n_head=3), "model.safetensors", "its shape is [269,128], and config.json needs [269,192]"),
        (config(n_layer=1), "model.safetensors", "more layers than the 1"),
        (config(n_layer=3), "model.safetensors", "h.2.ln_1.weight: it is missing"),
        (config(vocab_size=260), "tokenizer.json", "config.json has only 260"),
        (config(n_head=4), "config.json", "64 times"),
        (config(n_layer="2"), "config.json", '"n_layer" must be a whole number'),
        (config(model_type="llama"), "config.json", '"llama"'),
        (config(activation_function="relu"), "config.json", '"relu"'),
        ({"config.json": b"{}"}, "config.json", '"n_embd" is missing'),
        (OLDER_TOKENIZER | {"merges.txt": None}, "merges.txt", "No such file"),
        (OLDER_TOKENIZER | {"merges.txt": merges[: merges.index(b"e 1")]}, "merges.txt", "it has 6 merges"),
        (OLDER_TOKENIZER | {"merges.txt": merges + b"q q\n"}, "merges.txt", 'needs "qq"'),
        (OLDER_TOKENIZER | {"vocab.json": b'{"a": 0}'}, "vocab.json", "no token for the byte"),
    ]
    for changes, name, words in mistakes:
        model = folder(changes)
        status, output, errors = run(QUICK, PROGRAM, model, "hello")
        is_named = errors.startswith(f"{model / name}: ") and any(one in errors for one in words.split("|"))
        verdict(f"{name} is named: {words}", (status, output, is_named or errors), (1, b"", True))

    for prompt, words in [
        (b"caf\xe9", "UTF-8"),
        ("x" * 15, "15 tokens and --tokens adds 50"),
        ("a" * 100_000, "25000 tokens"),
    ]:
        status, _, errors = run(QUICK, PROGRAM, folder(), prompt, timeout=20)
        verdict(f"a prompt is refused: {words}", (status, words in errors or errors), (1, True))


check_model()
check_sampling()
check_tokenizer()
check_refusals()
finish()
