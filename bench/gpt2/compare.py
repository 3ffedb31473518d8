"""Compares the GPT-2 example with transformers, in f32: their tokens, their logits and their speed.

The exit status is 1 if a token differs, or a logit by 1e-3.
With --random, the folder is first given GPT-2's shape with random weights, and a token for each byte.
"""

import argparse
import array
import copy
import importlib
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

torch = importlib.import_module("torch")
transformers = importlib.import_module("transformers")

PROMPTS = [
    "The meaning of life is",
    "In a shocking finding, scientists discovered a herd of unicorns living in a remote valley.",
    "Größe, 日本語 and 🙂 aren't  ASCII:\n\n\t1234 × ½ <|endoftext|> x",
]
COMPARED, TIMED, TURNS = 50, 256, 5


def make_random(folder: pathlib.Path, **shape: int) -> None:
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape)).save_pretrained(folder)
    letters = importlib.import_module("tokenizers").pre_tokenizers.ByteLevel.alphabet()
    (folder / "vocab.json").write_text(json.dumps({letter: i for i, letter in enumerate(sorted(letters))}))
    (folder / "merges.txt").write_text("#version: 0.2\n")


def run_example(program: str, folder: pathlib.Path, prompt: str, count: int, *options: str) -> str:
    command = [program, f"--tokens={count}", *options, "--", str(folder), prompt]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stderr


def agrees(program: str, folder: pathlib.Path, model: Any, tokenizer: Any, prompt: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        ids, raw = pathlib.Path(scratch, "ids"), pathlib.Path(scratch, "logits")
        run_example(program, folder, prompt, COMPARED, f"--ids={ids}", f"--logits={raw}")
        tokens = [int(line) for line in ids.read_text().split()]
        logits = torch.tensor(array.array("f", raw.read_bytes()))
    given = tokenizer(prompt, return_tensors="pt").to(model.device)
    made = model.generate(
        **given, max_new_tokens=COMPARED, do_sample=False, output_logits=True, return_dict_in_generate=True
    )
    if tokens != made.sequences[0].tolist():
        print(f"other tokens after {prompt!r}: {tokens}, and not {made.sequences[0].tolist()}")
        return False
    theirs = torch.cat(made.logits).cpu()
    ours = logits.view_as(theirs)
    with torch.no_grad():
        exact = copy.deepcopy(model).double()(made.sequences[:, :-1]).logits[0, -len(theirs) :].cpu()
    apart, own, peer = ((a - b).abs().amax(dim=1) for a, b in [(ours, theirs), (ours, exact), (theirs, exact)])
    print(f"the same {len(apart)} tokens after {prompt!r}")
    print(f"  logits within 1e-3 for {(apart < 1e-3).sum()}; median {apart.median():.1e}, worst {apart.max():.1e}")
    print(f"  the worst from transformers in f64: cubex {own.max():.1e}, transformers in f32 {peer.max():.1e}")
    return bool(apart.max() < 1e-3)


def race(program: str, folder: pathlib.Path, model: Any, tokenizer: Any) -> None:
    given = tokenizer(PROMPTS[0], return_tensors="pt").to(model.device)
    ours, theirs = [], []
    for _ in range(TURNS + 1):
        start = time.perf_counter()
        made = model.generate(**given, max_new_tokens=TIMED, do_sample=False)[0].tolist()
        theirs.append((len(made) - given.input_ids.numel()) / (time.perf_counter() - start))
        [(rate, device)] = re.findall(
            r"tokens at (\S+) a second.* on (.*)", run_example(program, folder, PROMPTS[0], TIMED)
        )
        ours.append(float(rate))
    own, peer = statistics.median(ours[1:]), statistics.median(theirs[1:])
    print(
        f"tokens a second: {own:.1f} on {device}, and {peer:.1f} from transformers on {model.device}: {own / peer:.2f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--random", action="store_true")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    if options.random:
        if options.folder.exists():
            sys.exit(f"--random makes a new folder, and {options.folder} exists")
        make_random(options.folder)

    transformers.logging.set_verbosity_error()
    tokenizer = transformers.GPT2Tokenizer.from_pretrained(options.folder)
    model = transformers.GPT2LMHeadModel.from_pretrained(options.folder, dtype=torch.float32)
    model = model.to("cuda" if torch.cuda.is_available() else "cpu")
    # The made-up vocabulary lacks the special token of the last.
    prompts = PROMPTS[:-1] if options.random else PROMPTS
    results = [agrees(options.program, options.folder, model, tokenizer, prompt) for prompt in prompts]
    if not options.no_timing:
        race(options.program, options.folder, model, tokenizer)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
