"""usage: gpt2_train_test.py GPT2_TRAIN GPT2 [GPT2_TRAIN_MPI] BACKEND..."""

import json
import os
import pathlib
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import xml.etree.ElementTree

import numpy as np
import tiny_gpt2 as tiny
from cases import devices, finish, verdict
from programs import output_of, run

PROGRAM, GENERATOR, *BACKENDS = sys.argv[1:]
TOGETHER = BACKENDS.pop(0) if "/" in BACKENDS[0] else None
QUICK = "cpu" if "cpu" in BACKENDS else BACKENDS[-1]
SCRATCH = tempfile.TemporaryDirectory(prefix="cubex é ")
HOME = pathlib.Path(SCRATCH.name)
TEXT = HOME / "text"
TEXT.write_text("the café's open, and the cat sat on the mat.\r\n" * 40, encoding="utf-8-sig")
WEIGHTS = {name: values / (4 if values.ndim == 2 else 1) for name, values in tiny.make_weights().items()}


def fresh():
    return pathlib.Path(tempfile.mkdtemp(dir=HOME))


def folder(weights=WEIGHTS, **changes):
    made = fresh()
    (made / "config.json").write_bytes(tiny.as_json(tiny.CONFIG | changes))
    (made / "tokenizer.json").write_bytes(tiny.tokenizer(tiny.MERGE_LINES))
    if weights:
        (made / "model.safetensors").write_bytes(tiny.safetensors(weights))
    return made


MODEL = folder()


def arguments(output, *options, model=MODEL):
    return ["--batch=4", "--length=20", "--warm-up=0", "--rate=0.002", *options, model, TEXT, output]


def train(backend, output, *options, model=MODEL, program=(PROGRAM,)):
    printed = output_of(backend, *program, *arguments(output, *options, model=model))
    return [float(loss) for loss in re.findall(rb"loss (\S+),", printed)]


def read(path):
    data = path.read_bytes()
    [length] = struct.unpack_from("<Q", data)
    return {
        name.removeprefix("transformer."): np.frombuffer(data[8 + length :][slice(*entry["data_offsets"])], "<f4")
        .reshape(entry["shape"])
        .astype(np.float64)
        for name, entry in json.loads(data[8 : 8 + length]).items()
        if name != "__metadata__"
    }


def contents(output):
    return {path.name: path.read_bytes() for path in output.iterdir()}


def loss_of(weights, batch):
    scores = np.concatenate([tiny.logits(weights, tokens[:-1]) for tokens in batch])
    return np.mean(np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(scores)), np.array(batch)[:, 1:].ravel()])


def check_step(backend, kind, weights, tolerance, **changes):
    """The first moment holds the clipped gradient, along which the loss in f64 must rise by its norm."""
    output = fresh()
    options = ["--steps=1", f"--type={kind}", "--batch=2", "--length=9", "--batches", output / "batches"]
    [loss] = train(backend, output, *options, model=folder(weights, **changes))
    batch = [json.loads(line) for line in (output / "batches").read_text().splitlines()]
    state, after = read(output / "optimizer-1.safetensors"), read(output / "model.safetensors")
    slopes = {name: 10 * state[name + ".exp_avg"] for name in weights}

    def rise(direction):
        ends = [weights | {name: weights[name] + h * one for name, one in direction.items()} for h in (1e-5, -1e-5)]
        return (loss_of(ends[0], batch) - loss_of(ends[1], batch)) / 2e-5

    norm, random = rise(slopes), np.random.default_rng(1)
    wrong = []
    for name, slope in slopes.items():
        direction = random.normal(size=slope.shape) / np.sqrt(slope.size) + slope / np.linalg.norm(slope) / 10
        moved = weights[name] * (1 - 0.0002 * (slope.ndim == 2)) - 0.002 * slope / (np.abs(slope) + 1e-8)
        error = abs(rise({name: direction}) / norm - np.vdot(direction, slope)) / np.linalg.norm(slope)
        wrong += [name] if error > tolerance or np.abs(after[name] - moved).max() > 1e-6 else []
    verdict(
        f"a step in {kind} is that of f64 on {backend}",
        (abs(loss - loss_of(weights, batch)) < 10 * tolerance, wrong),
        (True, []),
    )


def check_learning():
    output = fresh() / "new" / "folder"
    losses = train(QUICK, output, "--steps=80", "--start=random", "--length=48", model=folder(None))
    verdict("random weights learn a text", losses[0] > 5 and losses[-1] < 0.2)
    verdict(
        "the checkpoint continues it",
        output_of(QUICK, GENERATOR, "--tokens=9", output, "and the cat s").startswith(b"and the cat sat on the"),
    )
    [line] = xml.etree.ElementTree.parse(output / "loss.svg").findall("{*}polyline")
    verdict("the plot has each step", len(line.get("points").split()), 80)


def check_resuming(backend):
    whole, broken = fresh(), fresh()
    train(backend, whole, "--steps=12", "--batches", whole / "batches")
    # Most of its time goes in saving, so it is likely to be killed there.
    command = [PROGRAM, *arguments(broken, "--steps=12", "--save-every=1")]
    for _ in range(2):
        with subprocess.Popen(command, env=os.environ | {"CUBEX_DEVICE": backend}, stdout=subprocess.PIPE) as process:
            lines = [process.stdout.readline() for _ in range(3)]
            process.kill()
    train(backend, broken, "--steps=12", "--batches", broken / "batches")
    verdict(
        f"a killed run goes on to the same bits on {backend}",
        not lines[0].startswith(b"step 1 ") and contents(broken) == contents(whole),
    )


def check_ranks():
    alone, together = fresh(), fresh()
    first = train(QUICK, alone, "--steps=5", "--type=f32")
    second = train(QUICK, together, "--steps=5", "--type=f32", program=("mpiexec", "-n", "2", TOGETHER))
    means = [read(one / "optimizer-5.safetensors")["wte.weight.exp_avg"] for one in (alone, together)]
    verdict("two ranks equal one", np.allclose(first, second, atol=1e-4) and np.allclose(*means, atol=1e-6))
    status, _, errors = run(QUICK, "mpiexec", TOGETHER, *arguments(alone), ":", TOGETHER, *arguments(fresh()))
    verdict("ranks at different steps are refused", status != 0 and "different steps" in errors or errors)


def check_refusals():
    trained, newer = fresh(), fresh() / "newer"
    train(QUICK, trained, "--steps=1")
    shutil.copytree(trained, newer)
    saved = (trained / "model.safetensors").read_bytes()
    (newer / "model.safetensors").write_bytes(saved.replace(b'checkpoint":"1"', b'checkpoint":"2"'))
    (trained / "optimizer-1.safetensors").unlink()
    for output, options, words in [
        (MODEL, [], "was not trained here"),
        (folder(None, n_layer=1), [], "another config.json"),
        (newer, [], "not a checkpoint of version 1"),
        (trained, [], "optimizer-1.safetensors: No such file"),
        (fresh(), ["--length=65"], "from 1 to 64"),
        (fresh(), ["--type=f16"], "takes bf16 or f32"),
    ]:
        before = contents(output)
        status, _, errors = run(QUICK, PROGRAM, *arguments(output, *options))
        verdict(
            f"it refuses, and changes nothing: {words}",
            (status, words in errors or errors, contents(output) == before),
            (1, True, True),
        )
    for text, words in [
        (b"ab", "needs more than the 20"),
        ("text".encode("utf-16-le") * 30, "UTF-8"),
        (b"caf\xe9 " * 30, 'after "caf"'),
    ]:
        TEXT.write_bytes(text)
        status, _, errors = run(QUICK, PROGRAM, *arguments(fresh()))
        verdict(
            f"a text is refused: {words}",
            (status, errors.startswith(str(TEXT)) and words in errors or errors),
            (1, True),
        )


for backend in devices(BACKENDS, "training"):
    check_step(backend, "f32", WEIGHTS, 1e-5)
    if backend != "sim":
        check_step(backend, "bf16", WEIGHTS, 1e-2)
        check_resuming(backend)
check_step(QUICK, "f32", WEIGHTS | {"lm_head.weight": WEIGHTS["wte.weight"][::-1]}, 1e-5, tie_word_embeddings=False)
check_learning()
if TOGETHER:
    check_ranks()
check_refusals()
finish()
